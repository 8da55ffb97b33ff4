package sim

import "github.com/tidwall/btree"

// degree keeps tree nodes small, since the first write after a copy clones each node on its path.
const degree = 8

// rows holds a *cell[V] for each key of a table. It is one type for all tables, since the compiler would otherwise
// build the whole tree anew for each.
//
// The tree gives order and cheap copies, but in a large table it is slow to find a key. So maps stand in front of it.
type rows struct {
	tree *btree.Map[string, any]
	// met has those cells of the tree that this world has looked up or written.
	met map[string]any
	// loose has new cells, which go into the tree only when order or a copy is asked for. Many are gone by then.
	loose map[string]any
	// latest is the cell that was last used, and latestKey its key. A step goes to the same few rows again and again.
	latest    any
	latestKey string
	// scanned is set once order has been asked for. It is likely to be again, so no more cells are left loose.
	scanned bool
}

// cell holds a row's value. Only the edition of the world that made it may write it, as all later ones share it.
type cell[V any] struct {
	edition *edition
	value   V
}

// edition stands for a world from one copy to the next. It has a size so that each has an address of its own.
type edition struct{ _ byte }

func (r *rows) count() int { return r.sortedCount() + len(r.loose) }

func (r *rows) sortedCount() int {
	if r.tree == nil {
		return 0
	}
	return r.tree.Len()
}

// atHand returns the cell at key if that takes no search of the tree, or nil.
func (r *rows) atHand(key string) any {
	if r.latest != nil && r.latestKey == key {
		return r.latest
	}
	found := r.loose[key]
	if found == nil {
		found = r.met[key]
	}
	if found != nil {
		r.latest, r.latestKey = found, key
	}
	return found
}

// find returns the cell at key, or nil.
func (r *rows) find(key string) any {
	found := r.atHand(key)
	if found == nil && len(r.met) < r.sortedCount() {
		if found, _ = r.tree.Get(key); found != nil {
			r.meet(key, found)
		}
	}
	return found
}

// store puts a cell at a key that has none, or one of an earlier edition.
func (r *rows) store(key string, cell any) {
	switch {
	case r.scanned || r.sortedCount() > 0 && r.find(key) != nil:
		r.plant(key, cell)
	case r.loose == nil:
		r.loose = map[string]any{key: cell}
	default:
		r.loose[key] = cell
	}
	r.latest, r.latestKey = cell, key
}

func (r *rows) plant(key string, cell any) {
	if r.tree == nil {
		r.tree = btree.NewMap[string, any](degree)
	}
	r.tree.Set(key, cell)
	r.meet(key, cell)
}

func (r *rows) meet(key string, cell any) {
	if r.met == nil {
		r.met = map[string]any{}
	}
	r.met[key] = cell
}

func (r *rows) remove(key string) (found bool) {
	r.latest = nil
	before := len(r.loose)
	if delete(r.loose, key); len(r.loose) < before {
		return true
	}
	if len(r.met) < r.sortedCount() || r.met[key] != nil {
		delete(r.met, key)
		_, found = r.tree.Delete(key)
	}
	return found
}

// gather moves the loose cells into the tree. Their order changes only its shape, which nothing can see.
func (r *rows) gather() {
	for key, cell := range r.loose {
		r.plant(key, cell)
	}
	r.loose = nil
}

// inOrder is the tree with every cell in it. It is nil if there has never been one.
func (r *rows) inOrder() *btree.Map[string, any] {
	if !r.scanned {
		r.scanned = true
		r.gather()
	}
	return r.tree
}

// copy shares all cells.
func (r *rows) copy() rows {
	if r.gather(); r.tree == nil {
		return rows{}
	}
	return rows{tree: r.tree.Copy()}
}
