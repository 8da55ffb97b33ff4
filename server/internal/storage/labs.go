package storage

import (
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/limit"
)

// Access holds the hashes of the secrets that let someone drive a lab.
type Access struct {
	Token string
	// Owner is empty until a browser has made or claimed the lab.
	Owner string
	// Pass is the token of the owner's kubeconfig, once that has been asked for.
	Pass string
	// Embedded is set to create the lab of an embedded view, which is not kept for long.
	Embedded bool
	// Class is the code of the one that the lab was made in, if any.
	Class string
}

// Position is where a lab stands.
type Position struct {
	model.Bookmark
	Phase     model.Phase `json:"phase,omitempty"`
	AllPhases bool        `json:"allPhases,omitempty"`
	Speed     float64     `json:"speed,omitempty"`
	// Opening is set until the lab has moved from where its scenario begins.
	Opening bool `json:"opening,omitempty"`
	// Differs is set for a lab that has once replayed differently.
	Differs bool `json:"differs,omitempty"`
}

// Fingerprint is the cluster's digest at a moment of the present branch, to tell whether a later engine replays it differently.
type Fingerprint struct {
	At     model.Moment
	Digest string
}

// Lab is everything that is kept of a lab.
type Lab struct {
	// Scenario has the script and the files; the commands that were given are in Records.
	Scenario    scenarios.Scenario
	Records     []model.Record
	Position    Position
	Fingerprint Fingerprint
}

// encode is JSON for plain data that has been decoded or built here, and so encodes.
func encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

const insertRecord = "INSERT INTO records (lab, id, record) VALUES (?, ?, ?)"

// CreateLab stores a new lab.
func (s *Store) CreateLab(id string, access Access, lab Lab) error {
	scenario, position, records := encode(lab.Scenario), encode(lab.Position), make([][]byte, len(lab.Records))
	for i, record := range lab.Records {
		records[i] = encode(record)
	}
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO labs (id, token, owner, class, embedded, title, scenario, position, digest, digest_at, used)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, id, access.Token, access.Owner, access.Class, access.Embedded, string(encode(lab.Scenario.Title)),
			scenario, position, lab.Fingerprint.Digest, lab.Fingerprint.At.String(), time.Now().UnixMicro())
		for i := 0; err == nil && i < len(records); i++ {
			_, err = tx.Exec(insertRecord, id, lab.Records[i].ID, records[i])
		}
		if err != nil {
			return err
		}
		return s.checkRows(tx, "labs", limit.Labs)
	})
}

// Touch notes that a lab is in use, to the day.
func (s *Store) Touch(id string) error {
	now := time.Now()
	return s.exec("UPDATE labs SET used = ? WHERE id = ? AND used < ?", now.UnixMicro(), id, now.Add(-24*time.Hour).UnixMicro())
}

// LoadLab reads a lab.
func (s *Store) LoadLab(id string) (lab Lab, err error) {
	var scenario, position, digestAt []byte
	err = s.readRow("SELECT scenario, position, digest, digest_at FROM labs WHERE id = ?", id, &scenario, &position, &lab.Fingerprint.Digest, &digestAt)
	if err != nil {
		return Lab{}, err
	}
	if lab.Scenario, err = scenarios.Parse(scenario); err != nil {
		return Lab{}, err
	}
	if err := errors.Join(json.Unmarshal(position, &lab.Position), lab.Fingerprint.At.UnmarshalText(digestAt)); err != nil {
		return Lab{}, err
	}
	rows, err := s.db.Query("SELECT record FROM records WHERE lab = ? ORDER BY id", id)
	if err != nil {
		return Lab{}, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var encoded []byte
		var record model.Record
		if err := rows.Scan(&encoded); err != nil {
			return Lab{}, err
		} else if err := json.Unmarshal(encoded, &record); err != nil {
			return Lab{}, err
		}
		lab.Records = append(lab.Records, record)
	}
	return lab, rows.Err()
}

const updatePosition = "UPDATE labs SET position = ?, digest = ?, digest_at = ?, used = ? WHERE id = ?"

// AddRecords stores commands, all or none, with the position that they give.
func (s *Store) AddRecords(id string, records []model.Record, position Position, seen Fingerprint) error {
	encodedPosition, encoded := encode(position), make([][]byte, len(records))
	for i, record := range records {
		encoded[i] = encode(record)
	}
	return s.write(func(tx *sql.Tx) error {
		for i, record := range records {
			if _, err := tx.Exec(insertRecord, id, record.ID, encoded[i]); err != nil {
				return err
			}
		}
		_, err := tx.Exec(updatePosition, encodedPosition, seen.Digest, seen.At.String(), time.Now().UnixMicro(), id)
		return err
	})
}

// SavePosition stores where a lab stands.
func (s *Store) SavePosition(id string, position Position, seen Fingerprint) error {
	return s.exec(updatePosition, encode(position), seen.Digest, seen.At.String(), time.Now().UnixMicro(), id)
}

// SaveScenario stores a lab's scenario, whose files have changed.
func (s *Store) SaveScenario(id string, scenario scenarios.Scenario) error {
	return s.exec("UPDATE labs SET scenario = ? WHERE id = ?", encode(scenario), id)
}

// Access reads who may drive a lab.
func (s *Store) Access(id string) (access Access, err error) {
	err = s.readRow("SELECT token, owner, pass, class FROM labs WHERE id = ?", id, &access.Token, &access.Owner, &access.Pass, &access.Class)
	return access, err
}

// Claim gives a lab that has no owner to a browser.
func (s *Store) Claim(id, owner string) error {
	return s.exec("UPDATE labs SET owner = ? WHERE id = ? AND owner = ''", owner, id)
}

// SetPass stores the hash of the owner's token.
func (s *Store) SetPass(id, pass string) error {
	return s.exec("UPDATE labs SET pass = ? WHERE id = ?", pass, id)
}

// LatestLab is the ID of the lab that a browser used last.
func (s *Store) LatestLab(owner string) (id string, err error) {
	err = s.readRow("SELECT id FROM labs WHERE owner = ? ORDER BY used DESC LIMIT 1", owner, &id)
	return id, err
}
