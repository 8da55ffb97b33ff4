package storage

import (
	"crypto/sha256"
	"database/sql"
	"encoding/base32"
	"strings"
	"time"

	"github.com/kubestep/kubestep/server/internal/limit"
)

// SaveLink stores a packed scenario and returns its code. The same scenario always gets the same one, made anew.
func (s *Store) SaveLink(packed string) (code string, err error) {
	const codeLength = 12
	sum := sha256.Sum256([]byte(packed))
	code = strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:codeLength])
	return code, s.write(func(tx *sql.Tx) error {
		const insert = "INSERT INTO links (code, packed, made) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET made = excluded.made"
		if _, err := tx.Exec(insert, code, packed, time.Now().UnixMicro()); err != nil {
			return err
		}
		return s.checkRows(tx, "links", limit.Links)
	})
}

// LoadLink reads the packed scenario of a code, and when the link was last made.
func (s *Store) LoadLink(code string) (packed string, made time.Time, err error) {
	var micros int64
	err = s.readRow("SELECT packed, made FROM links WHERE code = ?", code, &packed, &micros)
	return packed, time.UnixMicro(micros), err
}

// DeleteLinks deletes the links that were last made before a time.
func (s *Store) DeleteLinks(before time.Time) error {
	return s.exec("DELETE FROM links WHERE made < ?", before.UnixMicro())
}
