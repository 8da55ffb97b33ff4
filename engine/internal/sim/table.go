package sim

import (
	"iter"
	"strings"

	"github.com/tidwall/btree"
)

// degree keeps tree nodes small, since the first write after a copy clones each node on its path.
const degree = 8

var tableCount int

type copier interface{ copy() copier }

type rows[V any] struct{ *btree.Map[string, V] }

func (r rows[V]) copy() copier { return rows[V]{r.Copy()} }

// Table names an ordered copy-on-write map that every World has.
// Copies of a world share values, so whatever a value points to must never be changed in place.
type Table[V any] struct{ slot int }

// NewTable declares a table. Call it only to initialise a package-level variable.
func NewTable[V any]() Table[V] {
	tableCount++
	return Table[V]{slot: tableCount - 1}
}

func (t Table[V]) rows(w *World) *btree.Map[string, V] {
	if w.tables[t.slot] == nil {
		w.tables[t.slot] = rows[V]{btree.NewMap[string, V](degree)}
	}
	return w.tables[t.slot].(rows[V]).Map
}

// Get returns the value at key, and whether there is one.
func (t Table[V]) Get(w *World, key string) (V, bool) { return t.rows(w).Get(key) }

// At returns the value at key, or the zero value.
func (t Table[V]) At(w *World, key string) V {
	value, _ := t.Get(w, key)
	return value
}

// Has reports whether key is present.
func (t Table[V]) Has(w *World, key string) bool {
	_, found := t.Get(w, key)
	return found
}

// Set stores value at key.
func (t Table[V]) Set(w *World, key string, value V) { t.rows(w).Set(key, value) }

// Delete removes key, and reports whether it was there.
func (t Table[V]) Delete(w *World, key string) bool {
	_, found := t.rows(w).Delete(key)
	return found
}

// First returns the row with the least key, and whether there is one.
func (t Table[V]) First(w *World) (string, V, bool) { return t.rows(w).Min() }

// Len counts the rows.
func (t Table[V]) Len(w *World) int { return t.rows(w).Len() }

// Scan visits, in order, the rows whose keys begin with prefix. The table must not be written meanwhile.
func (t Table[V]) Scan(w *World, prefix string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		t.rows(w).Ascend(prefix, func(key string, value V) bool {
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
