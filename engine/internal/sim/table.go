package sim

import (
	"iter"
	"strings"

	"github.com/tidwall/btree"
)

// degree keeps tree nodes small, since the first write after a copy clones each node on its path.
const degree = 8

var tableCount int

// rows is one type for all tables, since the compiler would otherwise build the whole tree anew for each.
type rows = btree.Map[string, any]

func (w *World) rows(slot int) *rows {
	if w.tables[slot] == nil {
		w.tables[slot] = btree.NewMap[string, any](degree)
	}
	return w.tables[slot]
}

// Table names an ordered copy-on-write map that every World has.
// Copies of a world share values, so whatever a value points to must never be changed in place.
type Table[V any] struct{ slot int }

// NewTable declares a table. Call it only to initialise a package-level variable.
func NewTable[V any]() Table[V] {
	tableCount++
	return Table[V]{slot: tableCount - 1}
}

// Get returns the value at key, and whether there is one.
func (t Table[V]) Get(w *World, key string) (V, bool) {
	row, found := w.rows(t.slot).Get(key)
	value, _ := row.(V)
	return value, found
}

// At returns the value at key, or the zero value.
func (t Table[V]) At(w *World, key string) V {
	value, _ := t.Get(w, key)
	return value
}

// Has reports whether key is present.
func (t Table[V]) Has(w *World, key string) bool {
	_, found := w.rows(t.slot).Get(key)
	return found
}

// Set stores value at key.
func (t Table[V]) Set(w *World, key string, value V) { w.rows(t.slot).Set(key, value) }

// Delete removes key, and reports whether it was there.
func (t Table[V]) Delete(w *World, key string) bool {
	_, found := w.rows(t.slot).Delete(key)
	return found
}

// First returns the row with the least key, and whether there is one.
func (t Table[V]) First(w *World) (string, V, bool) {
	key, row, found := w.rows(t.slot).Min()
	value, _ := row.(V)
	return key, value, found
}

// Len counts the rows.
func (t Table[V]) Len(w *World) int { return w.rows(t.slot).Len() }

// Scan visits, in order, the rows whose keys begin with prefix. The table must not be written meanwhile.
func (t Table[V]) Scan(w *World, prefix string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		w.rows(t.slot).Ascend(prefix, func(key string, row any) bool {
			value, _ := row.(V)
			return strings.HasPrefix(key, prefix) && yield(key, value)
		})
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
