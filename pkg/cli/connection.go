package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // For kubeconfigs that use it.
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/retry"

	"hopwise.dev/hopwise/pkg/internal/cluster"
	"hopwise.dev/hopwise/pkg/internal/state"
	"hopwise.dev/hopwise/pkg/internal/upgrade"
	"hopwise.dev/hopwise/pkg/internal/version"
)

const defaultConcurrency = 16

// connectionFlags say which cluster to reach.
type connectionFlags struct {
	kubeconfig, context, namespace string
	concurrency                    int
}

func (f *connectionFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "the kubeconfig file (default: as kubectl)")
	flags.StringVar(&f.context, "context", "", "the kubeconfig's context")
	flags.StringVar(&f.namespace, "state-namespace", state.DefaultNamespace, "the namespace of the Installations, their records and the lease")
	f.concurrency = defaultConcurrency
}

// registerConcurrency is for the commands that apply objects.
func (f *connectionFlags) registerConcurrency(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.concurrency, "concurrency", defaultConcurrency, "the most requests in flight at once, watches aside")
}

func (f *connectionFlags) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.context})
}

// client sends no request.
func (f *connectionFlags) client() (*cluster.Client, error) {
	if f.concurrency < 1 {
		return nil, usagef("--concurrency must be at least 1")
	}
	if faults := validation.IsDNS1123Label(f.namespace); len(faults) > 0 {
		return nil, usagef("--state-namespace %q: %s", f.namespace, strings.Join(faults, "; "))
	}
	config, err := f.loader().ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("there is no kubeconfig\n  set KUBECONFIG, or give --kubeconfig")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.UserAgent = "hopwise/" + ownVersion
	return cluster.Connect(config, f.concurrency)
}

// connect returns a client once the cluster has answered. A wrong address fails at once.
func (f *connectionFlags) connect(ctx context.Context) (*cluster.Client, error) {
	client, err := f.client()
	if err != nil {
		return nil, err
	}
	answered := func(err error) bool { return cluster.Transient(err) && apierrors.ReasonForError(err) != "" }
	err = retry.OnError(wait.Backoff{Steps: 8, Duration: 50 * time.Millisecond, Factor: 2}, answered, func() error {
		_, err := client.Kinds.Served(ctx)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("the cluster at %s cannot be reached: %w\n  check --kubeconfig and --context", client.Config.Host, err)
	}
	return client, nil
}

func (f *connectionFlags) store() (*state.Store, error) {
	client, err := f.client()
	if err != nil {
		return nil, err
	}
	return state.NewStore(client, f.namespace)
}

func (f *connectionFlags) engineOptions(observe func(upgrade.Event)) upgrade.Options {
	return upgrade.Options{Namespace: f.namespace, Version: version.MustParse(ownVersion), Now: time.Now, Observe: observe}
}

// preview plans against the cluster, with no lease and no writes.
func (f *connectionFlags) preview(ctx context.Context, wanted upgrade.Wanted) ([]upgrade.Preview, error) {
	client, err := f.connect(ctx)
	if err != nil {
		return nil, err
	}
	engine, err := upgrade.New(ctx, client.Guarded(func() error { return errors.New("a preview does not write") }), f.engineOptions(nil))
	if err != nil {
		return nil, err
	}
	return engine.Preview(ctx, wanted)
}
