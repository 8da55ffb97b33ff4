package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func enter(t *testing.T, files map[string]string) {
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", tree))
}

func TestAPartBringsTheNoticesOfTheFoldersThatAreUsed(t *testing.T) {
	enter(t, map[string]string{
		"LICENSE": "outside", "m/LICENSE.txt": "own", "m/NOTICE": "notice", "m/license.go": "code",
		"m/forked/COPYING": "copied", "m/forked/used/used.go": "", "m/unused/LICENSE": "unused",
	})
	all := parts{}
	require.NoError(t, all.add("m v1", "m", filepath.Join("m", "forked", "used")))
	assert.Equal(t, parts{"m v1": {"LICENSE.txt": "own", "NOTICE": "notice", "forked/COPYING": "copied"}}, all)
}

func TestTheBundlesPackagesShareATextAndNoneMayLackOne(t *testing.T) {
	enter(t, map[string]string{
		"meta.json":                      `{"inputs": {"web/own.ts": {}, "node_modules/@a/b/dist/x.js": {}, "node_modules/c/x.js": {}}}`,
		"node_modules/@a/b/package.json": `{"name": "@a/b", "version": "1.0.0"}`, "node_modules/@a/b/LICENSE": "the terms\n",
		"node_modules/c/package.json": `{"name": "c", "version": "2.0.0"}`, "node_modules/c/LICENSE": "the terms",
	})
	all := parts{}
	require.NoError(t, all.addBundle("meta.json"))
	var out strings.Builder
	require.NoError(t, all.write(&out))
	assert.Contains(t, out.String(), "\n@a/b 1.0.0: LICENSE\nc 2.0.0: LICENSE\n")
	assert.Equal(t, 1, strings.Count(out.String(), "the terms"))

	clear(all["c 2.0.0"])
	assert.EqualError(t, all.write(&out), "c 2.0.0 has no licence file")
}
