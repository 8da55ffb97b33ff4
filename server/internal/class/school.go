package class

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"sync"
	"weak"

	"github.com/kubestep/kubestep/server/internal/storage"
)

// School brings classes into memory as they are asked for.
type School struct {
	store *storage.Store
	mutex sync.Mutex
	// rooms holds each for only as long as a page or request does.
	rooms map[string]weak.Pointer[Room]
}

// Room is one class in memory. Any goroutine may use it.
type Room struct {
	// Moves is held through an action that works on labs between looking at the class and changing it. No lab takes it.
	Moves sync.Mutex

	store *storage.Store
	// writing is held through a change and its saving, and reading only to hand the class over, so that no reader waits for the disk.
	writing, reading sync.Mutex
	class            *Class
	changed          chan struct{}
}

// NewSchool returns one with no class in memory.
func NewSchool(store *storage.Store) *School {
	return &School{store: store, rooms: map[string]weak.Pointer[Room]{}}
}

// NewCode makes a code that is easy to read off a slide: it has no vowels, and nothing like 0 or 1.
func NewCode() string {
	const letters = "BCDFGHJKMNPQRSTVWXZ23456789"
	code := make([]byte, 6)
	_, _ = rand.Read(code) // it never fails
	for i := range code {
		code[i] = letters[int(code[i])%len(letters)]
	}
	return string(code)
}

// Found stores a new class.
func (s *School) Found(class *Class) error {
	encoded, _ := json.Marshal(class) // plain data
	return s.store.CreateClass(class.Code, encoded)
}

// Room finds a class by its code, however that is typed.
func (s *School) Room(code string) (*Room, error) {
	code = strings.ToUpper(strings.NewReplacer(" ", "", "-", "").Replace(code))
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if room := s.rooms[code].Value(); room != nil {
		return room, nil
	}
	encoded, err := s.store.LoadClass(code)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, ErrUnknown
	} else if err != nil {
		return nil, err
	}
	room := &Room{store: s.store, class: &Class{}, changed: make(chan struct{})}
	if err := json.Unmarshal(encoded, room.class); err != nil {
		return nil, err
	}
	maps.DeleteFunc(s.rooms, func(_ string, other weak.Pointer[Room]) bool { return other.Value() == nil })
	s.rooms[code] = weak.Make(room)
	return room, nil
}

// Watch returns the class, which must not be changed, and a channel that is closed when it is outdated.
func (r *Room) Watch() (*Class, <-chan struct{}) {
	r.reading.Lock()
	defer r.reading.Unlock()
	return r.class, r.changed
}

// Class is the class as it is now. It must not be changed.
func (r *Room) Class() *Class {
	class, _ := r.Watch()
	return class
}

// Change edits a copy of the class, which is on disk before it takes the class's place. edit must not wait for a lab.
func (r *Room) Change(edit func(*Class) error) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	class := r.Class().clone()
	if err := edit(class); err != nil {
		return err
	}
	encoded, _ := json.Marshal(class) // plain data
	if err := r.store.SaveClass(class.Code, encoded); err != nil {
		return err
	}
	r.publish(class)
	return nil
}

// Touch is Change for what is not worth a write of its own.
func (r *Room) Touch(edit func(*Class)) {
	r.writing.Lock()
	defer r.writing.Unlock()
	class := r.Class().clone()
	edit(class)
	r.publish(class)
}

func (r *Room) publish(class *Class) {
	r.reading.Lock()
	defer r.reading.Unlock()
	close(r.changed)
	r.class, r.changed = class, make(chan struct{})
}
