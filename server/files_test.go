package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func (l *lab) file(method, name, body string) (int, string) {
	return l.request(method, "/api/labs/"+l.ID+"/files"+name, body, "Authorization", "Bearer "+l.Token)
}

func (l *lab) hasFiles(want string) {
	l.t.Helper()
	_, text := l.file(http.MethodGet, "", "")
	assert.JSONEq(l.t, `{"files": `+want+`}`, text)
}

func TestFilesMayBeEmptyAndAreRemovedOnRequest(t *testing.T) {
	l := serve(t, t.TempDir()).create(`{"scenario": "empty"}`)
	l.hasFiles(`{}`)
	l.file(http.MethodPut, "/empty", "")
	l.file(http.MethodPut, "/部署.yaml", "# 你好")
	l.hasFiles(`{"empty": "", "部署.yaml": "# 你好"}`)
	for range 2 {
		status, _ := l.file(http.MethodDelete, "/empty", "")
		assert.Equal(t, http.StatusOK, status)
	}
	status, text := l.file(http.MethodPut, "/..%2Fup", "x")
	assert.Equal(t, http.StatusBadRequest, status)
	assert.Contains(t, text, "is not a file name")
	l.hasFiles(`{"部署.yaml": "# 你好"}`)
}
