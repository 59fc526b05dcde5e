package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // For kubeconfigs that use it.
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/retry"

	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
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
	flags.StringVar(&f.namespace, "state-namespace",
		store.DefaultNamespace, "the namespace of the Installations, their records and the lease")
	f.concurrency = defaultConcurrency
}

// registerConcurrency adds --concurrency, for the commands that apply objects.
func (f *connectionFlags) registerConcurrency(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.concurrency, "concurrency", defaultConcurrency, "the most requests in flight at once, watches aside")
}

func (f *connectionFlags) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.context})
}

// client returns a client for the cluster, without sending a request.
func (f *connectionFlags) client() (*cluster.Client, error) {
	if f.concurrency < 1 {
		return nil, usagef("--concurrency must be at least 1")
	}
	if len(validation.IsDNS1123Label(f.namespace)) > 0 {
		return nil, usagef("--state-namespace cannot be %q; use up to 63 lower-case letters, digits and inner hyphens", f.namespace)
	}
	if _, err := defaultSettle(); err != nil {
		return nil, err
	}
	if _, err := environmentKeyService(); err != nil {
		return nil, err
	}
	config, err := f.loader().ClientConfig()
	if err != nil {
		return nil, f.explain(err)
	}
	config.UserAgent = "hopwise/" + ownVersion
	return cluster.Connect(config, f.concurrency)
}

// explain adds a remedy to an error about the kubeconfig.
func (f *connectionFlags) explain(err error) error {
	raw, _ := f.loader().RawConfig() // A kubeconfig that cannot be read has no contexts.
	contexts := slices.Sorted(maps.Keys(raw.Contexts))
	switch {
	case f.context != "" && len(contexts) > 0 && raw.Contexts[f.context] == nil:
		return fmt.Errorf("the kubeconfig has no context %q\n  %s", f.context, catalog.Suggest(f.context, contexts))
	case !clientcmd.IsEmptyConfig(err):
		return fmt.Errorf("reading the kubeconfig: %w\n  check --kubeconfig, or KUBECONFIG", err)
	case len(contexts) > 0:
		return fmt.Errorf("the kubeconfig has no current context\n  give --context with one of %s", strings.Join(contexts, ", "))
	case f.kubeconfig != "":
		return fmt.Errorf("%s names no cluster\n  give --kubeconfig a file that kubectl can use", f.kubeconfig)
	}
	return errors.New("there is no kubeconfig\n  set KUBECONFIG, or give --kubeconfig")
}

// connect returns a client once the cluster has answered. A wrong address fails at once.
func (f *connectionFlags) connect(ctx context.Context) (*cluster.Client, error) {
	client, err := f.client()
	if err != nil {
		return nil, err
	}
	answered := func(err error) bool {
		return cluster.Transient(err) && apierrors.ReasonForError(err) != "" && !apierrors.IsUnauthorized(err)
	}
	err = retry.OnError(wait.Backoff{Steps: 8, Duration: 50 * time.Millisecond, Factor: 2}, answered, func() error {
		_, err := client.Kinds.Served(ctx)
		return err
	})
	if apierrors.IsUnauthorized(err) {
		return nil, fmt.Errorf("the cluster at %s refuses the kubeconfig's credentials: %w\n"+
			"  log in again, or check --kubeconfig and --context", client.Config.Host, err)
	}
	if err != nil {
		return nil, fmt.Errorf("the cluster at %s cannot be reached: %w\n"+
			"  check --kubeconfig and --context", client.Config.Host, err)
	}
	return client, nil
}

func (f *connectionFlags) store() (*store.Store, error) {
	client, err := f.client()
	if err != nil {
		return nil, err
	}
	return store.New(client, f.namespace)
}

func (f *connectionFlags) engineOptions(observe func(status.Event)) engine.Options {
	// The method client refuses a variable that is not valid.
	settle, _ := defaultSettle()
	keyService, _ := environmentKeyService()
	return engine.Options{
		Settle:     settle,
		Namespace:  f.namespace,
		Version:    version.MustParse(ownVersion),
		Now:        time.Now,
		Observe:    observe,
		KeyService: keyService,
		AddKeys:    addEnvironmentKeys,
	}
}

// defaultSettle returns the settle time for a release that does not set its own.
func defaultSettle() (time.Duration, error) {
	text := cmp.Or(strings.TrimSpace(os.Getenv("HOPWISE_SETTLE")), "30s")
	settle, err := time.ParseDuration(text)
	if err != nil || settle < 0 {
		return 0, usagef("HOPWISE_SETTLE is %q, which is not a length of time; write it as in 0s, 30s or 2m", text)
	}
	return settle, nil
}

// preview plans against the cluster, with no lease and no writes.
func (f *connectionFlags) preview(ctx context.Context, wanted engine.Wanted) ([]engine.Preview, error) {
	client, err := f.connect(ctx)
	if err != nil {
		return nil, err
	}
	e, err := engine.New(ctx, client.Guarded(func() error { return errors.New("a preview does not write") }), f.engineOptions(nil))
	if err != nil {
		return nil, err
	}
	return e.Preview(ctx, wanted)
}
