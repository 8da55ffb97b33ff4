package kubectl

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheEditorIsFoundWhateverSpacesItsPathHas(t *testing.T) {
	t.Setenv("PATH", "")
	for _, path := range []string{"bin/kubestep.exe", "My Programs/kubestep.exe", "Downloads/kubestep (1).exe"} {
		t.Chdir(t.TempDir())
		program := filepath.Join(t.TempDir(), path)
		require.NoError(t, os.Mkdir(filepath.Dir(program), 0o700))
		require.NoError(t, os.WriteFile(program, []byte(path), 0o700))

		word, err := inOneWord(program)
		require.NoError(t, err)
		assert.NotContains(t, word, " ")
		found, err := exec.LookPath(word)
		require.NoError(t, err)
		content, err := os.ReadFile(found)
		require.NoError(t, err)
		assert.Equal(t, path, string(content))
	}
}
