package kubectl

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/server/internal/kubeapi"
)

const apiHost = "kubestep"

// configFile is there only for kubectl config. No lab's file can have its name, and no client is built from it.
var configFile = filepath.Join(".kube", "config")

// clients is how the commands reach the lab.
type clients struct {
	*child
	// namespace is the flag.
	namespace string
	headers   genericclioptions.CommandHeaderRoundTripper
	warnings  rest.WarningHandler
	discovery discovery.CachedDiscoveryInterface
	mapper    meta.RESTMapper
}

func (c *child) kubeconfig() []byte {
	return []byte(kubeapi.Kubeconfig("http://"+apiHost, c.Namespace))
}

func (c *clients) ToRawKubeConfigLoader() clientcmd.ClientConfig {
	config, _ := clientcmd.Load(c.kubeconfig()) // it is our own
	var overrides clientcmd.ConfigOverrides
	overrides.Context.Namespace = c.namespace
	return clientcmd.NewDefaultClientConfig(*config, &overrides)
}

func (c *clients) ToRESTConfig() (*rest.Config, error) {
	const requestsPerSecond = 300
	return &rest.Config{
		Host: "http://" + apiHost, Transport: c.child, UserAgent: "kubectl/" + model.KubernetesVersion,
		QPS: requestsPerSecond, Burst: requestsPerSecond, WarningHandler: c.warnings,
		WrapTransport: func(next http.RoundTripper) http.RoundTripper {
			return &genericclioptions.CommandHeaderRoundTripper{Delegate: c.confine(next), Headers: c.headers.Headers}
		},
	}, nil
}

func (c *clients) ToDiscoveryClient() (discovery.CachedDiscoveryInterface, error) {
	if c.discovery == nil {
		config, _ := c.ToRESTConfig() // it cannot fail
		client, err := discovery.NewDiscoveryClientForConfig(config)
		if err != nil {
			return nil, err
		}
		c.discovery = inOrder{memory.NewMemCacheClient(client)}
	}
	return c.discovery, nil
}

// inOrder lists groups in the server's order, which the cache alone does not. The order of "get all" follows from it.
type inOrder struct {
	discovery.CachedDiscoveryInterface
}

func (d inOrder) ServerGroupsAndResources() ([]*metav1.APIGroup, []*metav1.APIResourceList, error) {
	return discovery.ServerGroupsAndResources(d)
}

func (c *clients) ToRESTMapper() (meta.RESTMapper, error) {
	known, err := c.ToDiscoveryClient()
	if err == nil && c.mapper == nil {
		c.mapper = restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(known), known, func(text string) {
			_, _ = fmt.Fprintln(c.output.stream(true), "Warning:", text)
		})
	}
	return c.mapper, err
}

func (c *child) provideConfig() error {
	return errors.Join(os.Mkdir(filepath.Dir(configFile), 0o700), os.WriteFile(configFile, c.kubeconfig(), 0o600))
}

// switchedNamespace is the namespace that kubectl config has left current, or "" after any other command.
func switchedNamespace() string {
	config, err := clientcmd.LoadFromFile(configFile)
	if err != nil {
		return ""
	}
	namespace, _, _ := clientcmd.NewDefaultClientConfig(*config, nil).Namespace() // without one, nothing is switched
	return namespace
}
