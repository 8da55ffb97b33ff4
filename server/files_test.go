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

func TestFilesAreKeptAsUTF8(t *testing.T) {
	l := serve(t, t.TempDir()).create(`{"scenario": "empty"}`)
	l.file(http.MethodPut, "/shell.yaml", "\xff\xfea\x00\r\x00\n\x00")
	status, text := l.file(http.MethodPut, "/gbk.yaml", "a\n\xc4\xe3\xba\xc3")
	assert.Equal(t, http.StatusBadRequest, status)
	assert.Contains(t, text, `"line":2`)
	l.hasFiles(`{"shell.yaml": "a\n"}`)
}

func TestApplyTellsItsRepairsAndTakesANamespace(t *testing.T) {
	l := serve(t, t.TempDir()).create(`{"scenario": "empty"}`)
	const paste = "```yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n```"
	for namespace, want := range map[string]int{"shop": http.StatusNotFound, "kube-system": http.StatusOK} {
		status, text := l.try("apply?namespace="+namespace, paste)
		assert.Equal(t, want, status, text)
		assert.Contains(t, text, `"code":"repaired-fence"`)
		assert.Contains(t, text, `"repaired":"apiVersion: v1\n`)
	}
	status, _ := l.kube("/api/v1/namespaces/kube-system/configmaps/a")
	assert.Equal(t, http.StatusOK, status)
}
