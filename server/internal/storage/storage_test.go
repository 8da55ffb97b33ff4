package storage

import (
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
)

func open(t *testing.T, folder string) *Store {
	store, err := Open(folder, nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, store.Close()) })
	return store
}

// written is the folder of a database that these statements have made.
func written(t *testing.T, statements string) string {
	folder := t.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(folder, "kubestep.db"))
	require.NoError(t, err)
	_, err = db.Exec(statements)
	require.NoError(t, errors.Join(err, db.Close()))
	return folder
}

var blank = Lab{Scenario: scenarios.Scenario{Version: 1}}

func TestADatabaseOfTheFirstVersionIsTakenForward(t *testing.T) {
	store := open(t, written(t, migrations[0]+`PRAGMA user_version = 1;
		INSERT INTO labs VALUES ('a', 't', 'o', '', CAST('{"version":1,"title":{"en":"Old"}}' AS BLOB), CAST('{"at":"5s/1"}' AS BLOB), 2);
		INSERT INTO labs VALUES ('b', 't', 'o', '', CAST('{"version":1}' AS BLOB), CAST('{}' AS BLOB), 1);
		INSERT INTO links VALUES ('code', 'packed')`))
	labs, err := store.Labs("o")
	require.NoError(t, err)
	require.Len(t, labs, 2)
	assert.Equal(t, "Old", labs[0].Title.In("en"))
	lab, err := store.LoadLab("a")
	require.NoError(t, err)
	assert.Equal(t, "5s/1", lab.Position.At.String())
	assert.Zero(t, lab.Fingerprint)

	require.NoError(t, store.DeleteLinks(time.Now().Add(-time.Hour)))
	packed, _, err := store.LoadLink("code")
	require.NoError(t, err, "a link of unknown age is as good as new")
	assert.Equal(t, "packed", packed)
}

func TestANewerDatabaseIsRefused(t *testing.T) {
	_, err := Open(written(t, "PRAGMA user_version = 99"), nil)
	assert.ErrorContains(t, err, "format version 99")
}

func TestAFullDatabaseRefusesAndKeepsWhatItHas(t *testing.T) {
	store := open(t, t.TempDir())
	require.NoError(t, store.CreateLab("a", Access{}, blank))
	store.db.SetMaxOpenConns(1) // the limit is one connection's
	require.NoError(t, store.exec("PRAGMA max_page_count = 40"))
	var err error
	saved := -1
	for ; err == nil && saved < 100; saved++ {
		record := model.Record{ID: saved + 2, Entry: model.Entry{Command: model.Command{Target: strings.Repeat("x", 10_000)}}}
		err = store.AddRecords("a", []model.Record{record}, Position{Bookmark: model.Bookmark{Tip: record.ID}}, Fingerprint{})
	}
	require.ErrorIs(t, err, ErrDiskFull)
	require.Positive(t, saved)
	lab, err := store.LoadLab("a")
	require.NoError(t, err)
	assert.Len(t, lab.Records, saved)
	assert.Equal(t, saved, lab.Position.Tip)
}

func TestOnlyWhatHasExpiredIsDeleted(t *testing.T) {
	store := open(t, t.TempDir())
	for id, access := range map[string]Access{"browser": {Owner: "o"}, "script": {}, "stale": {Embedded: true}, "in use": {Embedded: true}} {
		require.NoError(t, store.CreateLab(id, access, blank))
	}
	codes := map[string]string{}
	save := func(packed string) {
		var err error
		codes[packed], err = store.SaveLink(packed)
		require.NoError(t, err)
	}
	save("stale")
	save("made again")
	require.NoError(t, store.exec("UPDATE labs SET used = 0; UPDATE links SET made = 0"))
	save("made again")
	require.NoError(t, store.SavePosition("in use", Position{}, Fingerprint{}))

	yesterday := time.Now().AddDate(0, 0, -1)
	deleted, err := store.DeleteUnused(time.Time{}, yesterday)
	require.NoError(t, errors.Join(err, store.DeleteLinks(yesterday)))
	assert.Equal(t, []string{"stale"}, deleted)
	_, _, err = store.LoadLink(codes["stale"])
	require.ErrorIs(t, err, ErrNotFound)
	_, _, err = store.LoadLink(codes["made again"])
	assert.NoError(t, err)
}

func TestAbandonedLabsAreDeletedButNotThoseOfAClassInUse(t *testing.T) {
	store := open(t, t.TempDir())
	labs := map[string]string{"abandoned": "", "looked at": "", "old stage": "OLD", "old work": "OLD", "prepared": "NEW", "homework": "NEW"}
	for id, class := range labs {
		require.NoError(t, store.CreateLab(id, Access{Owner: "o", Class: class}, blank))
	}
	require.NoError(t, errors.Join(store.CreateClass("OLD", []byte("{}")), store.CreateClass("NEW", []byte("{}"))))
	require.NoError(t, store.exec("UPDATE labs SET used = 0"))
	require.NoError(t, errors.Join(store.Touch("looked at"), store.Touch("homework")))

	deleted, err := store.DeleteUnused(time.Now().AddDate(0, 0, -1), time.Time{})
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"abandoned", "old stage", "old work"}, deleted)
	_, err = store.LoadClass("OLD")
	require.ErrorIs(t, err, ErrNotFound)
	_, err = store.LoadClass("NEW")
	assert.NoError(t, err)
}
