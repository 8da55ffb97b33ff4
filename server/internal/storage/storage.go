// Package storage keeps labs, short links and classes in SQLite.
// It alone touches the database, and runs no cluster.
package storage

import (
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/kubestep/kubestep/server/internal/limit"
)

const pageSize = 4096

// migrations[n] takes the database from format version n to n+1. One that has been released never changes.
var migrations = []string{`
	CREATE TABLE labs (
		id       TEXT PRIMARY KEY,
		token    TEXT NOT NULL,
		owner    TEXT NOT NULL,
		pass     TEXT NOT NULL DEFAULT '',
		scenario BLOB NOT NULL,
		position BLOB NOT NULL,
		used     INTEGER NOT NULL
	) STRICT;
	CREATE INDEX labs_by_owner ON labs (owner, used);
	CREATE TABLE records (
		lab    TEXT NOT NULL REFERENCES labs ON DELETE CASCADE,
		id     INTEGER NOT NULL,
		record BLOB NOT NULL,
		PRIMARY KEY (lab, id)
	) STRICT;
	CREATE TABLE links (
		code   TEXT PRIMARY KEY,
		packed TEXT NOT NULL
	) STRICT;`, `
	ALTER TABLE labs ADD COLUMN name      TEXT NOT NULL DEFAULT '';
	ALTER TABLE labs ADD COLUMN title     TEXT NOT NULL DEFAULT 'null';
	ALTER TABLE labs ADD COLUMN embedded  INTEGER NOT NULL DEFAULT 0;
	ALTER TABLE labs ADD COLUMN digest    TEXT NOT NULL DEFAULT '';
	ALTER TABLE labs ADD COLUMN digest_at TEXT NOT NULL DEFAULT '0s/0';
	UPDATE labs SET title = coalesce(CAST(scenario AS TEXT) -> 'title', 'null');
	ALTER TABLE links ADD COLUMN made INTEGER NOT NULL DEFAULT 0;
	UPDATE links SET made = unixepoch() * 1000000;
	CREATE INDEX links_by_age ON links (made)`, `
	ALTER TABLE labs ADD COLUMN class TEXT NOT NULL DEFAULT '';
	CREATE TABLE classes (
		code  TEXT PRIMARY KEY,
		state BLOB NOT NULL
	) STRICT`, `
	CREATE INDEX labs_by_class ON labs (class, used)`,
}

var (
	// ErrNotFound is the answer for a lab or link that is not there.
	ErrNotFound = errors.New("not found")
	// ErrNotSaved marks a write that did not reach the disk.
	ErrNotSaved = errors.New("the server could not save this, so nothing was changed")
	// ErrDiskFull is one reason for that.
	ErrDiskFull = errors.New("its disk is full, or cannot be written to")
)

// Store is the database. It is safe for concurrent use.
type Store struct {
	db      *sql.DB
	limits  limit.Settings
	writes  chan write
	stopped chan struct{}
}

type write struct {
	run  func(*sql.Tx) error
	done chan error
}

// Open opens the database in a folder, creating both if need be.
func Open(folder string, limits limit.Settings) (*Store, error) {
	path, err := filepath.Abs(filepath.Join(folder, "kubestep.db"))
	if err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("the data folder cannot be used: %w", err)
	}
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)" +
			fmt.Sprintf("&_pragma=max_page_count(%d)", min(limits.Bytes(limit.Disk)/pageSize, math.MaxInt32)),
	}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(4)
	s := &Store{db: db, limits: limits, writes: make(chan write, 1024), stopped: make(chan struct{})}
	if err := s.transact(migrate); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	go s.writeAll()
	return s, nil
}

func migrate(tx *sql.Tx) error {
	var version int
	if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > len(migrations) {
		return fmt.Errorf("the database has format version %d and this kubestep reads up to %d; use a newer kubestep, or another data folder",
			version, len(migrations))
	}
	for ; version < len(migrations); version++ {
		if _, err := tx.Exec(fmt.Sprintf("%s; PRAGMA user_version = %d", migrations[version], version+1)); err != nil {
			return err
		}
	}
	return nil
}

// Close finishes the writes that are waiting. No call may follow it or overlap with it.
func (s *Store) Close() error {
	close(s.writes)
	<-s.stopped
	return s.db.Close()
}

// write returns once run's changes are on disk.
func (s *Store) write(run func(*sql.Tx) error) error {
	done := make(chan error, 1)
	s.writes <- write{run, done}
	err := <-done
	if _, refused := errors.AsType[*limit.Exceeded](err); refused || err == nil {
		return err
	}
	slog.Error("writing to the database", "error", err)
	// A quota or a limit on the size of files comes as a failed write.
	if cause, ok := errors.AsType[*sqlite.Error](err); ok && (cause.Code() == codes.SQLITE_FULL || cause.Code() == codes.SQLITE_IOERR_WRITE) {
		err = ErrDiskFull
	}
	return fmt.Errorf("%w: %w", ErrNotSaved, err)
}

// writeAll is the one writer. It commits everything that is waiting together, so that many labs share one sync to disk.
func (s *Store) writeAll() {
	defer close(s.stopped)
	for first := range s.writes {
		batch := []write{first}
		for range len(s.writes) {
			batch = append(batch, <-s.writes)
		}
		err := s.transact(func(tx *sql.Tx) error {
			for _, w := range batch {
				if err := w.run(tx); err != nil {
					return err
				}
			}
			return nil
		})
		for _, w := range batch {
			if err != nil && len(batch) > 1 {
				w.done <- s.transact(w.run) // one write's failure is not the others'
			} else {
				w.done <- err
			}
		}
	}
}

func (s *Store) transact(run func(*sql.Tx) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if err := run(tx); err != nil {
		_ = tx.Rollback() // err says what matters
		return err
	}
	return tx.Commit()
}

func (s *Store) exec(query string, args ...any) error {
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(query, args...)
		return err
	})
}

// checkRows refuses a table that has come to have too many.
func (s *Store) checkRows(tx *sql.Tx, table string, most *limit.Limit) error {
	var count int
	if err := tx.QueryRow("SELECT count(*) FROM " + table).Scan(&count); err != nil {
		return err
	}
	return s.limits.Check(most, count)
}

func (s *Store) readRow(query string, key any, into ...any) error {
	err := s.db.QueryRow(query, key).Scan(into...)
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return err
}
