package server

import (
	"context"
	"net/http"

	"github.com/go-chi/chi/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubestep/kubestep/server/internal/kubeapi"
	"github.com/kubestep/kubestep/server/internal/lab"
)

func (s *server) apiOf(id string) kubeapi.API {
	return kubeapi.API{Closing: s.closing, Do: func(ctx context.Context, run func(*lab.Lab) error) error { return s.hub.Do(ctx, id, run) }}
}

func kubeconfig(r *http.Request, id, token string) string {
	return kubeapi.Kubeconfig(origin(r)+"/kube/"+id+"/"+token, "default")
}

// offerKubeconfig is for the browser that owns a lab, which was never given its token.
// Its own is derived from its cookie, so that each download is the same file.
func (s *server) offerKubeconfig(w http.ResponseWriter, r *http.Request, id string) error {
	access, err := s.store.Access(id)
	if err != nil {
		return err
	}
	cookie, err := r.Cookie(ownerCookie)
	if err != nil || browserOf(r) != access.Owner {
		return refuse(http.StatusForbidden, "", "only the browser that owns a lab can ask for this; a script gets a kubeconfig when it makes the lab")
	}
	token := hashOf(id + "/" + cookie.Value)[:32]
	if err := s.store.SetPass(id, hashOf(token)); err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, map[string]string{"kubeconfig": kubeconfig(r, id, token)})
	return nil
}

// kubernetes serves a lab's Kubernetes API to a client outside.
func (s *server) kubernetes(w http.ResponseWriter, r *http.Request) {
	id := chi.URLParam(r, "lab")
	if s.authorize(r, id) != nil {
		kubeapi.Refuse(w, apierrors.NewUnauthorized("this kubeconfig is not that of a lab on this server"))
		return
	} else if err := s.countRequest(id); err != nil {
		// Clients of Kubernetes wait for as long as this says, and then ask again.
		kubeapi.Refuse(w, apierrors.NewTooManyRequests(err.Error(), 1))
		return
	}
	http.StripPrefix("/kube/"+id+"/"+chi.URLParam(r, "token"), s.apiOf(id)).ServeHTTP(w, r)
}
