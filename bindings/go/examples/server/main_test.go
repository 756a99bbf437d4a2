package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"relata"
)

func TestItLearnsFromCorrections(t *testing.T) {
	index, err := relata.NewIndex(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer index.Close()
	server := httptest.NewServer(routes(index))
	defer server.Close()

	const json = "application/json"
	const sentence = `{"text": "Ana founded Acme", "head": [0, 3], "tail": [12, 16]`
	for _, step := range []struct {
		path, media, body string
		status            int
		reply             string
	}{
		{"/classify", json, sentence + `}`, http.StatusOK, `"relation":""`},
		{"/correct", json, sentence + `, "relation": "owner"}`, http.StatusOK, `"id"`},
		{"/correct", json, sentence + `, "relation": "founder"}`, http.StatusOK, `"id"`},
		{"/classify", json, sentence + `}`, http.StatusOK, `"relation":"founder"`},
		{"/correct", json, sentence + `}`, http.StatusUnprocessableEntity, "label"},
		{"/classify", json, `{"text": "Ana"}`, http.StatusUnprocessableEntity, "empty"},
		{"/classify", json, sentence, http.StatusBadRequest, "EOF"},
		{"/classify", "text/plain", sentence + `}`, http.StatusUnsupportedMediaType, json},
	} {
		response, err := server.Client().Post(server.URL+step.path, step.media, strings.NewReader(step.body))
		if err != nil {
			t.Fatal(err)
		}
		reply, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != step.status || !strings.Contains(string(reply), step.reply) {
			t.Errorf("%s %s: got %d %s", step.path, step.body, response.StatusCode, reply)
		}
	}
}
