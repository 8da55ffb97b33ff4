package view

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubestep/kubestep/engine/model"
)

func TestAnEchoQuotesTheNameOfItsFile(t *testing.T) {
	for file, line := range map[string]string{"web.yaml": "kubectl apply -f web.yaml", "my web.yaml": "kubectl apply -f 'my web.yaml'"} {
		assert.Equal(t, line, kubectlFor(model.Command{File: file, Apply: []json.RawMessage{[]byte("{}")}}))
	}
}
