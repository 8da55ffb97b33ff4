package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARecordIsItsOwnersToDownload(t *testing.T) {
	l := serve(t, t.TempDir()).create(`{"scenario": "long-request"}`)
	l.call("advance", `{"for": "1m"}`)
	path := "/api/labs/" + l.ID + "/record"
	for query, want := range map[string]struct {
		status int
		text   string
	}{
		"":                                       {http.StatusOK, "\"format\": \"kubestep-record\",\n  \"version\": 1,"},
		"?pod=pod/hasty":                         {http.StatusOK, `"pod": "pod/hasty"`},
		"?format=markdown&pod=pod/hasty&lang=zh": {http.StatusOK, "# hasty 的一生"},
		"?format=pdf":                            {http.StatusBadRequest, "must be json or markdown"},
		"?pod=node/node-1":                       {http.StatusBadRequest, "not of node/node-1"},
		"?uid=1":                                 {http.StatusBadRequest, "needs the name of its Pod"},
		"?pod=pod/nobody":                        {http.StatusNotFound, "nobody"},
	} {
		status, text := l.request(http.MethodGet, path+query, "", "Authorization", "Bearer "+l.Token)
		assert.Equal(t, want.status, status, query)
		assert.Contains(t, text, want.text, query)
	}
	status, text := l.request(http.MethodGet, path, "")
	assert.GreaterOrEqual(t, status, http.StatusUnauthorized)
	assert.NotContains(t, text, "hasty")
}

func TestAnUnsolvedChallengeHasNoRecord(t *testing.T) {
	l := serve(t, t.TempDir()).create(`{"scenario": "no-answer"}`)
	status, text := l.request(http.MethodGet, "/api/labs/"+l.ID+"/record", "", "Authorization", "Bearer "+l.Token)
	assert.Equal(t, http.StatusForbidden, status)
	assert.Contains(t, text, "hidden until the challenge is solved")
}
