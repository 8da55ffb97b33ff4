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
type rows struct {
	// cells holds a *cell[V] for each key.
	cells *btree.Map[string, any]
	// met has the cells that this world has looked up or replaced. In a large table the tree is slow to find one again.
	met map[string]any
}

// cell holds a row's value. Only the edition of the world that made it may write it, as all later ones share it.
type cell[V any] struct {
	edition *edition
	value   V
}

// edition stands for a world from one copy to the next. It has a size so that each has an address of its own.
type edition struct{ _ byte }

// find returns the cell at key, or nil.
func (r *rows) find(key string) any {
	found := r.met[key]
	if found == nil && r.cells != nil {
		if found, _ = r.cells.Get(key); found != nil {
			r.meet(key, found)
		}
	}
	return found
}

func (r *rows) store(key string, cell any) {
	if r.cells == nil {
		r.cells = btree.NewMap[string, any](degree)
	}
	if _, replaced := r.cells.Set(key, cell); replaced {
		r.meet(key, cell)
	}
}

func (r *rows) meet(key string, cell any) {
	if r.met == nil {
		r.met = map[string]any{}
	}
	r.met[key] = cell
}

func (r *rows) remove(key string) (found bool) {
	if r.cells != nil {
		delete(r.met, key)
		_, found = r.cells.Delete(key)
	}
	return found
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
	if c, found := r.met[key].(*cell[V]); found && c.edition == w.edition {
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
	key, first, _ := w.tables[t.slot].cells.Min()
	return key, first.(*cell[V]).value, true
}

// Len counts the rows.
func (t Table[V]) Len(w *World) int {
	if cells := w.tables[t.slot].cells; cells != nil {
		return cells.Len()
	}
	return 0
}

// Scan visits, in order, the rows whose keys begin with prefix. The table must not be written meanwhile.
func (t Table[V]) Scan(w *World, prefix string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		if cells := w.tables[t.slot].cells; cells != nil {
			cells.Ascend(prefix, func(key string, row any) bool {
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
