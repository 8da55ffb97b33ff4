package storage

import (
	"crypto/sha256"
	"encoding/base32"
	"strings"
)

// SaveLink stores a packed scenario and returns its code. The same scenario always gets the same one.
func (s *Store) SaveLink(packed string) (code string, err error) {
	const codeLength = 12
	sum := sha256.Sum256([]byte(packed))
	code = strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:codeLength])
	return code, s.exec("INSERT OR IGNORE INTO links (code, packed) VALUES (?, ?)", code, packed)
}

// LoadLink reads the packed scenario of a code.
func (s *Store) LoadLink(code string) (packed string, err error) {
	err = s.readRow("SELECT packed FROM links WHERE code = ?", code, &packed)
	return packed, err
}
