package kubeapi

import (
	"net/http"
	"reflect"
	"strings"
	"sync"

	openapiv2 "github.com/google/gnostic-models/openapiv2"
	"google.golang.org/protobuf/proto"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/engine/model"
)

// tree is a piece of JSON.
type tree = map[string]any

const (
	kindExtension = "x-kubernetes-group-version-kind"
	v2Protobuf    = "application/com.github.proto-openapi.spec.v2.v1.0+protobuf"
)

var info = tree{"title": "Kubernetes", "version": model.KubernetesVersion}

// v3Documents holds, by path, how to get the document of each API version, without descriptions and with them.
var v3Documents = sync.OnceValue(func() map[string]map[bool]func() []byte {
	byPath := map[string][]model.Resource{}
	for _, resource := range engine.Resources() {
		byPath[pathOf(resource.GroupVersion())] = append(byPath[pathOf(resource.GroupVersion())], resource)
	}
	documents := map[string]map[bool]func() []byte{}
	for path, resources := range byPath {
		documents[path] = map[bool]func() []byte{
			false: sync.OnceValue(func() []byte { return v3Document(resources, false) }),
			true:  sync.OnceValue(func() []byte { return v3Document(resources, true) }),
		}
	}
	return documents
})

// v2Document is what kubectl checks the items of a List against.
var v2Document = sync.OnceValue(func() []byte {
	s := schemas{all: tree{}, home: "#/definitions/"}
	for _, resource := range engine.Resources() {
		s.addKind(resource)
	}
	return encode(tree{"swagger": "2.0", "info": info, "paths": tree{}, "definitions": s.all})
})

var v2Encoded = sync.OnceValues(func() ([]byte, error) {
	document, err := openapiv2.ParseDocument(v2Document())
	if err != nil {
		return nil, err
	}
	return proto.Marshal(document)
})

func (x exchange) openAPI(path []string) error {
	switch name := strings.Join(path, "/"); {
	case name == "v2" && x.accepts("+protobuf"):
		encoded, err := v2Encoded()
		if err == nil {
			send(x.w, http.StatusOK, v2Protobuf, encoded)
		}
		return err
	case name == "v2":
		send(x.w, http.StatusOK, "application/json", v2Document())
	case name == "v3":
		paths := tree{}
		for path := range v3Documents() {
			paths[path] = tree{"serverRelativeURL": "/openapi/v3/" + path}
		}
		return x.reply(http.StatusOK, tree{"paths": paths})
	case strings.HasPrefix(name, "v3/") && v3Documents()[strings.Join(path[1:], "/")] != nil:
		// kubectl reads a whole document for each apply, and only explain has a use for the descriptions.
		command := x.r.Header.Get("Kubectl-Command")
		described := command == "" || command == "kubectl explain" || command == "kubectl get"
		send(x.w, http.StatusOK, "application/json", v3Documents()[strings.Join(path[1:], "/")][described]())
	default:
		return errNoRoute
	}
	return nil
}

func v3Document(resources []model.Resource, described bool) []byte {
	s, paths := schemas{all: tree{}, home: "#/components/schemas/", v3: true, described: described}, tree{}
	patches := tree{}
	for form := range patchTypes {
		patches[form] = tree{"schema": tree{"type": "object"}}
	}
	for _, resource := range resources {
		answer := tree{"200": tree{"description": "OK", "content": tree{"application/json": tree{"schema": s.addKind(resource)}}}}
		path := "/" + pathOf(resource.GroupVersion())
		if resource.Namespaced {
			path += "/namespaces/{namespace}"
		}
		paths[path+"/"+resource.Plural+"/{name}"] = tree{
			"get": tree{kindExtension: kindTree(resource), "responses": answer},
			"patch": tree{
				kindExtension: kindTree(resource), "responses": answer, "requestBody": tree{"content": patches},
				"parameters": []tree{{"name": "fieldValidation", "in": "query", "schema": tree{"type": "string"}}},
			},
		}
	}
	return encode(tree{"openapi": "3.0.0", "info": info, "paths": paths, "components": tree{"schemas": s.all}})
}

func kindTree(resource model.Resource) tree {
	return tree{"group": resource.Group, "version": resource.Version, "kind": resource.Kind}
}

// addKind describes a kind and all that it holds, and returns a reference to it.
func (s schemas) addKind(resource model.Resource) tree {
	selection, _ := engine.Select(model.Address{APIVersion: resource.GroupVersion().String(), Resource: resource.Plural}) // it is served
	kind := reflect.TypeOf(selection.Empty()).Elem()
	reference := s.of(kind)
	s.all[schemaName(kind)].(tree)[kindExtension] = []tree{kindTree(resource)}
	return reference
}
