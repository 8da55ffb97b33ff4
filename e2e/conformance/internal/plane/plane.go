// Package plane runs a real Kubernetes control plane on loopback, and stands in for the kubelets of its nodes.
package plane

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
)

// Release is the version of Kubernetes that kubestep follows.
const Release = "v1.34."

const loopback = "127.0.0.1"

// Options choose what runs beside etcd and the API server.
type Options struct {
	Controllers, Scheduler         bool
	APIServerFlags, SchedulerFlags []string
}

// Plane is a running control plane.
type Plane struct {
	// Kubeconfig is the path of a file that makes its holder the administrator, and Config is the same for client-go.
	Kubeconfig string
	Config     *rest.Config
	Client     kubernetes.Interface

	folder    string
	processes []*process
}

// Check says which of the programs are missing from PATH, or are of another release.
func Check() error {
	programs := []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"}
	missing := slices.DeleteFunc(slices.Clone(programs), func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if len(missing) > 0 {
		return fmt.Errorf("not on PATH: %s; install etcd and the server and client programs of Kubernetes %sx "+
			"(on conda-forge they are etcd, kubernetes-server and kubernetes-client)", strings.Join(missing, ", "), Release)
	}
	for _, name := range programs[1:] {
		arguments := []string{"--version"}
		if name == "kubectl" {
			arguments = []string{"version", "--client"}
		}
		output, err := exec.Command(name, arguments...).Output()
		if err != nil {
			return fmt.Errorf("%s does not tell its version: %w", name, err)
		}
		if version, _, _ := strings.Cut(string(output), "\n"); !strings.Contains(version, Release) {
			return fmt.Errorf("%s has to be of Kubernetes %sx, and says %q", name, Release, version)
		}
	}
	return nil
}

// Start runs an empty cluster whose files and logs are in folder, and returns when it answers.
func Start(ctx context.Context, folder string, options Options) (*Plane, error) {
	p := &Plane{folder: folder, Kubeconfig: filepath.Join(folder, "kubeconfig")}
	if err := p.start(ctx, options); err != nil {
		p.Stop()
		return nil, err
	}
	return p, nil
}

func (p *Plane) start(ctx context.Context, options Options) error {
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	server, store, peer := "https://"+loopback+":"+ports[0], "http://"+loopback+":"+ports[1], "http://"+loopback+":"+ports[2]
	if err := p.writeCredentials(server); err != nil {
		return err
	}
	certificate, key := p.path("tls.crt"), p.path("tls.key")
	if err := errors.Join(
		p.run("etcd", "--data-dir", p.path("etcd"), "--unsafe-no-fsync", "--listen-client-urls", store, "--advertise-client-urls", store,
			"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer),
		p.run("kube-apiserver", append([]string{
			"--etcd-servers", store, "--bind-address", loopback, "--advertise-address", loopback, "--secure-port", ports[0],
			"--tls-cert-file", certificate, "--tls-private-key-file", key, "--token-auth-file", p.path("tokens.csv"), "--authorization-mode", "RBAC",
			"--service-account-issuer", server, "--service-account-key-file", key, "--service-account-signing-key-file", key,
			"--service-cluster-ip-range", "10.96.0.0/16", "--endpoint-reconciler-type", "none", "--allow-privileged",
		}, options.APIServerFlags...)...),
	); err != nil {
		return err
	}
	if err := errors.Join(p.await(ctx, "/readyz"), p.await(ctx, "/api/v1/namespaces/default/services/kubernetes")); err != nil {
		return err
	}
	// Many stories share the clients of one plane, so they get more than the usual rate.
	common := []string{"--kubeconfig", p.Kubeconfig, "--secure-port", "0", "--leader-elect=false", "--kube-api-qps", "500", "--kube-api-burst", "1000"}
	if options.Scheduler {
		if err := p.run("kube-scheduler", slices.Concat(common, options.SchedulerFlags)...); err != nil {
			return err
		}
	}
	if !options.Controllers {
		return nil
	}
	if err := p.run("kube-controller-manager", append(common, "--root-ca-file", certificate, "--flex-volume-plugin-dir", p.path("flex"))...); err != nil {
		return err
	}
	return p.await(ctx, "/api/v1/namespaces/default/serviceaccounts/default")
}

func (p *Plane) path(name string) string { return filepath.Join(p.folder, name) }

func freePorts(count int) (ports []string, err error) {
	for range count {
		listener, err := net.Listen("tcp", loopback+":0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }() // held until all are chosen, so that they differ
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}

func (p *Plane) writeCredentials(server string) error {
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	if err != nil {
		return err
	}
	token := rand.Text()
	config := clientcmdapi.Config{
		CurrentContext: "plane",
		Clusters:       map[string]*clientcmdapi.Cluster{"plane": {Server: server, CertificateAuthorityData: certificate}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"admin": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"plane": {Cluster: "plane", AuthInfo: "admin"}},
	}
	if err := errors.Join(
		os.WriteFile(p.path("tls.crt"), certificate, 0o600), os.WriteFile(p.path("tls.key"), key, 0o600),
		os.WriteFile(p.path("tokens.csv"), []byte(token+",admin,admin,system:masters\n"), 0o600), clientcmd.WriteToFile(config, p.Kubeconfig),
	); err != nil {
		return err
	}
	if p.Config, err = clientcmd.BuildConfigFromFlags("", p.Kubeconfig); err != nil {
		return err
	}
	p.Config.QPS, p.Config.WarningHandler = -1, rest.NoWarnings{}
	p.Client, err = kubernetes.NewForConfig(p.Config)
	return err
}

// await waits until the API server has something at path.
func (p *Plane) await(ctx context.Context, path string) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	for {
		err := p.Client.Discovery().RESTClient().Get().AbsPath(path).Do(ctx).Error()
		if err == nil {
			return nil
		}
		for _, running := range p.processes {
			if running.hasEnded() {
				return fmt.Errorf("%s has ended, and its log ends with:\n%s", running.name, p.tail(running.name))
			}
		}
		if ctx.Err() != nil {
			return fmt.Errorf("the control plane has not come up: %s: %w", path, err)
		}
		time.Sleep(300 * time.Millisecond)
	}
}
