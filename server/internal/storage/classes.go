package storage

// CreateClass stores a new class. It fails if the code is taken.
func (s *Store) CreateClass(code string, state []byte) error {
	return s.exec("INSERT INTO classes (code, state) VALUES (?, ?)", code, state)
}

// SaveClass stores a class that has changed.
func (s *Store) SaveClass(code string, state []byte) error {
	return s.exec("UPDATE classes SET state = ? WHERE code = ?", state, code)
}

// LoadClass reads a class.
func (s *Store) LoadClass(code string) (state []byte, err error) {
	err = s.readRow("SELECT state FROM classes WHERE code = ?", code, &state)
	return state, err
}
