package relata

import "sync"

// A gate keeps a native handle alive while calls use it. Unlike a read lock, it never makes a call
// wait, so one that needs two handles, or the same one twice, cannot deadlock with their Close.
type gate struct {
	mutex  sync.Mutex
	closed bool
	calls  sync.WaitGroup
	freed  sync.Once
}

// enter admits a call, which must then leave.
func (g *gate) enter() error {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.closed {
		return ErrClosed
	}
	g.calls.Add(1)
	return nil
}

func (g *gate) leave() { g.calls.Done() }

// close refuses new calls, waits for those in flight, and frees the handle once.
func (g *gate) close(free func()) {
	g.freed.Do(func() {
		g.mutex.Lock()
		g.closed = true
		g.mutex.Unlock()
		g.calls.Wait()
		free()
	})
}
