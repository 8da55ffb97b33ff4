package server

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACookieGivenOverHTTPSIsNeverSentWithout(t *testing.T) {
	for _, scheme := range []string{"http", "https"} {
		request, answer := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		request.Header.Set("X-Forwarded-Proto", scheme)
		recognize(answer, request)
		assert.Equal(t, scheme == "https", strings.Contains(answer.Header().Get("Set-Cookie"), "; Secure"), scheme)
	}
}
