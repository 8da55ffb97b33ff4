package sim

import (
	"iter"
	"strings"
)

var tableCount int

// Table names an ordered copy-on-write map that every World has.
// Copies of a world share values, so whatever a value points to must never be changed in place.
type Table[V any] struct{ slot int }

// NewTable declares a table. Call it only to initialise a package-level variable.
func NewTable[V any]() Table[V] {
	tableCount++
	return Table[V]{slot: tableCount - 1}
}

// Get returns the value at key, and whether there is one.
func (t Table[V]) Get(w *World, key string) (value V, found bool) {
	if c, found := w.tables[t.slot].find(key).(*cell[V]); found {
		return c.value, true
	}
	return value, false
}

// At returns the value at key, or the zero value.
func (t Table[V]) At(w *World, key string) (value V) {
	if c, found := w.tables[t.slot].find(key).(*cell[V]); found {
		return c.value
	}
	return value
}

// Has reports whether key is present.
func (t Table[V]) Has(w *World, key string) bool { return w.tables[t.slot].find(key) != nil }

// Set stores value at key.
func (t Table[V]) Set(w *World, key string, value V) {
	r := &w.tables[t.slot]
	if c, found := r.atHand(key).(*cell[V]); found && c.edition == w.edition {
		c.value = value
	} else {
		r.store(key, &cell[V]{w.edition, value})
	}
}

// Delete removes key, and reports whether it was there.
func (t Table[V]) Delete(w *World, key string) bool { return w.tables[t.slot].remove(key) }

// First returns the row with the least key, and whether there is one.
func (t Table[V]) First(w *World) (key string, value V, found bool) {
	if t.Len(w) == 0 {
		return "", value, false
	}
	key, first, _ := w.tables[t.slot].inOrder().Min()
	return key, first.(*cell[V]).value, true
}

// Len counts the rows.
func (t Table[V]) Len(w *World) int { return w.tables[t.slot].count() }

// Scan visits, in order, the rows whose keys begin with prefix. The table must not be written meanwhile.
func (t Table[V]) Scan(w *World, prefix string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		if t.Len(w) > 0 {
			w.tables[t.slot].inOrder().Ascend(prefix, func(key string, row any) bool {
				return strings.HasPrefix(key, prefix) && yield(key, row.(*cell[V]).value)
			})
		}
	}
}

// Keys lists the keys that begin with prefix, for a caller that writes as it goes.
func (t Table[V]) Keys(w *World, prefix string) []string {
	var keys []string
	for key := range t.Scan(w, prefix) {
		keys = append(keys, key)
	}
	return keys
}

// Values lists the values whose keys begin with prefix, for a caller that writes as it goes.
func (t Table[V]) Values(w *World, prefix string) []V {
	var values []V
	for _, value := range t.Scan(w, prefix) {
		values = append(values, value)
	}
	return values
}
