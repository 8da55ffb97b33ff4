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

// kubernetes serves a lab's Kubernetes API to a client outside.
func (s *server) kubernetes(w http.ResponseWriter, r *http.Request) {
	id := chi.URLParam(r, "lab")
	if s.authorize(r, id) != nil {
		kubeapi.Refuse(w, apierrors.NewUnauthorized("this kubeconfig is not that of a lab on this server"))
		return
	}
	http.StripPrefix("/kube/"+id+"/"+chi.URLParam(r, "token"), s.apiOf(id)).ServeHTTP(w, r)
}
