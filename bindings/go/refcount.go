package relata

import "sync"

// A refCount keeps a native handle alive while calls use it. Unlike a read lock, it never makes a call
// wait, so one that needs two handles, or the same one twice, cannot deadlock with their Close.
type refCount struct {
	mutex  sync.Mutex
	closed bool
	calls  sync.WaitGroup
	freed  sync.Once
}

// acquire admits a call, which must then release.
func (r *refCount) acquire() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.closed {
		return ErrClosed
	}
	r.calls.Add(1)
	return nil
}

func (r *refCount) release() { r.calls.Done() }

// close refuses new calls, waits for those in flight, and frees the handle once.
func (r *refCount) close(free func()) {
	r.freed.Do(func() {
		r.mutex.Lock()
		r.closed = true
		r.mutex.Unlock()
		r.calls.Wait()
		free()
	})
}
