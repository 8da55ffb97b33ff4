package kubectl

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/kubectl/pkg/cmd/annotate"
	"k8s.io/kubectl/pkg/cmd/apiresources"
	"k8s.io/kubectl/pkg/cmd/apply"
	"k8s.io/kubectl/pkg/cmd/attach"
	"k8s.io/kubectl/pkg/cmd/auth"
	"k8s.io/kubectl/pkg/cmd/autoscale"
	"k8s.io/kubectl/pkg/cmd/clusterinfo"
	"k8s.io/kubectl/pkg/cmd/config"
	"k8s.io/kubectl/pkg/cmd/create"
	"k8s.io/kubectl/pkg/cmd/delete"
	"k8s.io/kubectl/pkg/cmd/describe"
	"k8s.io/kubectl/pkg/cmd/drain"
	"k8s.io/kubectl/pkg/cmd/edit"
	"k8s.io/kubectl/pkg/cmd/events"
	"k8s.io/kubectl/pkg/cmd/exec"
	"k8s.io/kubectl/pkg/cmd/explain"
	"k8s.io/kubectl/pkg/cmd/expose"
	"k8s.io/kubectl/pkg/cmd/get"
	"k8s.io/kubectl/pkg/cmd/label"
	"k8s.io/kubectl/pkg/cmd/logs"
	"k8s.io/kubectl/pkg/cmd/options"
	"k8s.io/kubectl/pkg/cmd/patch"
	"k8s.io/kubectl/pkg/cmd/replace"
	"k8s.io/kubectl/pkg/cmd/rollout"
	"k8s.io/kubectl/pkg/cmd/run"
	"k8s.io/kubectl/pkg/cmd/scale"
	"k8s.io/kubectl/pkg/cmd/set"
	"k8s.io/kubectl/pkg/cmd/taint"
	"k8s.io/kubectl/pkg/cmd/top"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
	"k8s.io/kubectl/pkg/cmd/wait"
	"k8s.io/kubectl/pkg/util/completion"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/kubestep/kubestep/engine/model"
)

const program = "kubectl"

// unavailable says, for each command that kubectl has and this terminal does not, why not.
var unavailable = map[string]string{
	"debug":        "ephemeral containers are not simulated; try exec",
	"cp":           "containers have no tar; try exec with cat",
	"port-forward": "this terminal opens no connections",
	"proxy":        "this terminal opens no connections",
	"diff":         "it starts another program; try apply --dry-run=server -o yaml",
	"kustomize":    "it can fetch files and start programs; paste its output into a file",
	"plugin":       "this terminal starts no other program",
	"completion":   "Tab completes here already",
	"certificate":  "certificates are not simulated",
}

// stdin reads whatever os.Stdin has become by the time that a command runs.
type stdin struct{}

func (stdin) Read(b []byte) (int, error) { return os.Stdin.Read(b) }

// newRoot gathers kubectl's own commands under a root that has no flags for kubeconfigs, servers, profiles or plugins.
func (c *child) newRoot() *cobra.Command {
	streams := genericiooptions.IOStreams{In: stdin{}, Out: c.output.stream(false), ErrOut: c.output.stream(true)}
	lab := &clients{child: c, warnings: rest.NewWarningWriter(streams.ErrOut, rest.WarningWriterOptions{Deduplicate: true})}
	f := cmdutil.NewFactory(cmdutil.NewMatchVersionFlags(lab))
	root := &cobra.Command{
		Use: program, Long: "kubectl controls the Kubernetes cluster manager.", SilenceErrors: true, SilenceUsage: true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		PersistentPreRunE: func(command *cobra.Command, args []string) error {
			lab.headers.ParseCommandHeaders(command, args)
			return c.admit(command, args)
		},
	}
	root.SetOut(streams.Out)
	root.SetErr(streams.ErrOut)
	root.PersistentFlags().StringVarP(&lab.namespace, "namespace", "n", "", "If present, the namespace scope for this CLI request")
	root.PersistentFlags().String("context", "", "The name of the kubeconfig context to use")

	list := get.NewCmdGet(program, f, streams)
	list.ValidArgsFunction = completion.ResourceTypeAndNameCompletionFunc(f)
	settings := config.NewCmdConfig(f, &clientcmd.PathOptions{
		GlobalFile: configFile, ExplicitFileFlag: clientcmd.RecommendedConfigPathFlag, LoadingRules: &clientcmd.ClientConfigLoadingRules{},
	}, streams)
	groups := templates.CommandGroups{
		{Message: "Looking:", Commands: []*cobra.Command{
			list, describe.NewCmdDescribe(program, f, streams), events.NewCmdEvents(f, streams), logs.NewCmdLogs(f, streams),
			exec.NewCmdExec(f, streams), attach.NewCmdAttach(f, streams),
			top.NewCmdTop(f, streams), wait.NewCmdWait(f, streams), explain.NewCmdExplain(program, f, streams),
		}},
		{Message: "Creating and deleting:", Commands: []*cobra.Command{
			apply.NewCmdApply(program, f, streams), create.NewCmdCreate(f, streams), run.NewCmdRun(f, streams),
			expose.NewCmdExposeService(f, streams), autoscale.NewCmdAutoscale(f, streams), delete.NewCmdDelete(f, streams),
		}},
		{Message: "Changing:", Commands: []*cobra.Command{
			edit.NewCmdEdit(f, streams), set.NewCmdSet(f, streams), scale.NewCmdScale(f, streams), rollout.NewCmdRollout(f, streams),
			label.NewCmdLabel(f, streams), annotate.NewCmdAnnotate(program, f, streams), patch.NewCmdPatch(f, streams), replace.NewCmdReplace(f, streams),
		}},
		{Message: "Nodes:", Commands: []*cobra.Command{
			drain.NewCmdCordon(f, streams), drain.NewCmdUncordon(f, streams), drain.NewCmdDrain(f, streams), taint.NewCmdTaint(f, streams),
		}},
	}
	groups.Add(root)
	root.AddCommand(
		apiresources.NewCmdAPIResources(f, streams), apiresources.NewCmdAPIVersions(f, streams), newVersion(), options.NewCmdOptions(streams.Out),
		keepOnly(clusterinfo.NewCmdClusterInfo(f, streams)), keepOnly(auth.NewCmdAuth(f, streams), "can-i"),
		keepOnly(settings, "view", "current-context", "get-contexts", "set-context", "use-context"),
	)
	for name, reason := range unavailable {
		root.AddCommand(refusing(name, reason))
	}
	templates.ActsAsRootCommand(root, []string{"options"}, groups...)
	completion.SetFactoryForCompletion(f)
	cmdutil.CheckErr(root.RegisterFlagCompletionFunc("namespace", func(_ *cobra.Command, _ []string, word string) ([]string, cobra.ShellCompDirective) {
		return completion.CompGetResource(f, "namespace", word), cobra.ShellCompDirectiveNoFileComp
	}))
	return root
}

// keepOnly has all subcommands but those named refuse to run.
func keepOnly(parent *cobra.Command, names ...string) *cobra.Command {
	for _, command := range slices.Clone(parent.Commands()) {
		if !slices.Contains(names, command.Name()) {
			parent.RemoveCommand(command)
			parent.AddCommand(refusing(command.Name(), "it has no use in a lab"))
		}
	}
	return parent
}

func refusing(name, reason string) *cobra.Command {
	return &cobra.Command{Use: name, Hidden: true, DisableFlagParsing: true, RunE: func(command *cobra.Command, _ []string) error {
		return fmt.Errorf("%s is not available here: %s", command.CommandPath(), reason)
	}}
}

// newVersion stands in for the library's command, which learns its version from the linker.
func newVersion() *cobra.Command {
	command := &cobra.Command{Use: "version", Short: "Print the client and server version information", Args: cobra.NoArgs}
	clientOnly := command.Flags().Bool("client", false, "If true, shows client version only (no server required).")
	command.Run = func(*cobra.Command, []string) {
		command.Println("Client Version:", model.KubernetesVersion)
		if !*clientOnly {
			command.Println("Server Version:", model.KubernetesVersion+"+kubestep")
		}
	}
	return command
}
