// Package memo works out an answer once for each key.
package memo

import "sync"

// Table holds the first answer for each key, however many callers ask at the same time. Its zero value is ready for
// use.
type Table[K comparable, V any] struct{ answers sync.Map }

// Get returns the answer for a key. It calls find only if the key is new.
func (t *Table[K, V]) Get(key K, find func() (V, error)) (V, error) {
	answer, known := t.answers.Load(key)
	if !known {
		answer, _ = t.answers.LoadOrStore(key, sync.OnceValues(find))
	}
	return answer.(func() (V, error))()
}
