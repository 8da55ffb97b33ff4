package storage

import (
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/kubestep/kubestep/scenarios"
)

// Summary is a lab as a list shows it.
type Summary struct {
	ID string
	// Name is the one that its owner has given it, if any.
	Name     string
	Title    scenarios.Text
	Position Position
	Commands int
	Used     time.Time
}

// Labs lists a browser's labs, the last used first.
func (s *Store) Labs(owner string) (labs []Summary, err error) {
	rows, err := s.db.Query(`SELECT id, name, title, position, used, (SELECT count(*) FROM records WHERE lab = labs.id)
		FROM labs WHERE owner = ? AND owner != '' ORDER BY used DESC`, owner)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var lab Summary
		var title, position []byte
		var used int64
		if err := rows.Scan(&lab.ID, &lab.Name, &title, &position, &used, &lab.Commands); err != nil {
			return nil, err
		}
		if err := errors.Join(json.Unmarshal(title, &lab.Title), json.Unmarshal(position, &lab.Position)); err != nil {
			return nil, err
		}
		lab.Used = time.UnixMicro(used)
		labs = append(labs, lab)
	}
	return labs, rows.Err()
}

// Name reads the name that a lab has been given, which may be "".
func (s *Store) Name(id string) (name string, err error) {
	err = s.readRow("SELECT name FROM labs WHERE id = ?", id, &name)
	return name, err
}

// Rename gives a lab a name, or with "" takes it away.
func (s *Store) Rename(id, name string) error {
	return s.exec("UPDATE labs SET name = ? WHERE id = ?", name, id)
}

// DeleteLab deletes a lab with its commands. Its links stay.
func (s *Store) DeleteLab(id string) error { return s.exec("DELETE FROM labs WHERE id = ?", id) }

// DeleteUnused deletes the labs that were last used before a time, those of embedded views before another, and returns their IDs.
// A class and its labs stay for as long as any of them is in use.
func (s *Store) DeleteUnused(before, embeddedBefore time.Time) (ids []string, err error) {
	err = s.write(func(tx *sql.Tx) (err error) {
		if _, err := tx.Exec("DELETE FROM classes WHERE (SELECT coalesce(max(used), 0) FROM labs WHERE class = code) < ?", before.UnixMicro()); err != nil {
			return err
		}
		rows, err := tx.Query(`DELETE FROM labs WHERE used < ? AND class NOT IN (SELECT code FROM classes)
			OR owner = '' AND used < ? AND embedded RETURNING id`, before.UnixMicro(), embeddedBefore.UnixMicro())
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, rows.Close()) }()
		for ids = nil; rows.Next(); {
			var id string
			if err := rows.Scan(&id); err != nil {
				return err
			}
			ids = append(ids, id)
		}
		return rows.Err()
	})
	return ids, err
}
