// Server classifies sentences over HTTP on loopback, and learns from corrections.
//
//	go run ./examples/server -index relations.index
//
// POST /classify takes {"text": "Ana founded Acme", "head": [0, 3], "tail": [12, 16]}, with offsets
// in bytes. POST /correct takes the same with a "relation". Both need Content-Type: application/json.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"mime"
	"net"
	"net/http"
	"time"

	"relata"
)

const maxBodyBytes = 2 << 20

type request struct {
	Text     string `json:"text"`
	Head     [2]int `json:"head"`
	Tail     [2]int `json:"tail"`
	Relation string `json:"relation"`
}

func (r request) instance() relata.Instance {
	return relata.Instance{
		Text: r.Text,
		Head: relata.Entity{Start: r.Head[0], End: r.Head[1]},
		Tail: relata.Entity{Start: r.Tail[0], End: r.Tail[1]},
	}
}

type answer struct {
	Relation string  `json:"relation"` // empty if nothing similar has been taught
	Score    float32 `json:"score"`
}

func routes(index *relata.Index) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /classify", endpoint(func(r *http.Request, body request) (any, error) {
		prediction, err := index.Classify(r.Context(), body.instance())
		return answer{prediction.Relation, prediction.Score}, err
	}))
	mux.Handle("POST /correct", endpoint(func(r *http.Request, body request) (any, error) {
		correction := relata.Example{Instance: body.instance(), Label: body.Relation, Correction: true}
		writes, err := index.Add(r.Context(), correction)
		if err != nil {
			return nil, err
		}
		return map[string]string{"id": writes[0].ID}, writes[0].Err
	}))
	return mux
}

// An endpoint takes JSON and gives JSON.
type endpoint func(*http.Request, request) (any, error)

func (handle endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A page on another site cannot make a browser send this type unasked.
	if media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); media != "application/json" {
		http.Error(w, "send application/json", http.StatusUnsupportedMediaType)
		return
	}
	var body request
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	result, err := handle(r, body)
	switch {
	case errors.Is(err, relata.ErrInvalidInput), errors.Is(err, relata.ErrLimit):
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		w.Header().Set("Content-Type", "application/json")
		json.NewEncoder(w).Encode(result)
	}
}

func serve(path string, port int) error {
	index, err := relata.OpenIndex(path, nil)
	if err != nil {
		return err
	}
	defer index.Close()
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return err
	}
	log.Printf("listening on http://%s", listener.Addr())
	server := http.Server{Handler: routes(index), ReadTimeout: 10 * time.Second}
	return server.Serve(listener)
}

func main() {
	path := flag.String("index", "relations.index", "the index file, which is created if it is missing")
	port := flag.Int("port", 8080, "the port on 127.0.0.1")
	flag.Parse()
	log.Fatal(serve(*path, *port))
}
