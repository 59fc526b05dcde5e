package bootstrap

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// keepsRunningAgentConnected refuses to replace the Secrets of a self-managing agent with Secrets that are meant for
// another repository. Only a commit changes that agent's repository, and the agent could no longer read that commit.
func (a Agent) keepsRunningAgentConnected(ctx context.Context, client *cluster.Client, stored typedcorev1.SecretInterface) error {
	deployment, err := client.Read(ctx, a.deployment(), "v1")
	if deployment == nil || deployment.GetLabels()[object.InstallationLabel] == "" {
		return err
	}
	repo, args := settingsOf(deployment)
	if repo == a.Source.Repo {
		return nil
	}
	for secret, flag := range map[Secret]string{Git: "--git-secret=", TrustedKeys: "--trusted-keys-secret="} {
		live, err := stored.Get(ctx, secret.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) || !slices.Contains(args, flag+secret.Name) {
			continue
		}
		if err != nil {
			return fmt.Errorf("reading the Secret %s: %w", secret.Name, err)
		}
		for _, key := range slices.Sorted(maps.Keys(live.Data)) {
			if !bytes.Equal(live.Data[key], a.Secrets[secret][key]) {
				return fmt.Errorf("the agent manages itself and reads %s, for which it needs the %s in the Secret %s; "+
					"these flags would replace that, and cut it off\n"+
					"  to change only its credentials, give --repo %[1]s\n"+
					"  to move it, put the new ones in a Secret of another name, and commit the values repo and %[4]s together",
					repo, key, secret.Name, secret.value)
			}
		}
	}
	return nil
}

// settingsOf returns the repository and the arguments of the agent's Deployment.
func settingsOf(deployment *unstructured.Unstructured) (repo string, args []string) {
	for _, container := range object.Maps(deployment.Object, "spec", "template", "spec", "containers") {
		for _, variable := range object.Maps(container, "env") {
			if variable["name"] == "REPO" {
				repo = strings.ReplaceAll(object.Text(variable, "value"), "$$", "$")
				args, _, _ = unstructured.NestedStringSlice(container, "args")
			}
		}
	}
	return repo, args
}

// keepsRoleNarrow refuses to give every right to an agent whose role somebody has narrowed.
func keepsRoleNarrow(ctx context.Context, client *cluster.Client, objects []*object.Object) error {
	for _, o := range objects {
		if o.ID.Kind != "ClusterRole" {
			continue
		}
		role, err := client.Read(ctx, o.ID, o.Version)
		if err != nil {
			return err
		}
		isAdopted := role != nil && role.GetLabels()[object.InstallationLabel] != "" // Then it is not written.
		if role != nil && !isAdopted && !slices.ContainsFunc(object.Maps(role.Object, "rules"), allowsEverything) {
			return fmt.Errorf("the agent has the narrow ClusterRole %s, and bootstrap would give it every right\n"+
				"  to keep it narrow, apply manifests/ with kustomize\n"+
				"  to give it every right, run this again after: kubectl delete clusterrole %[1]s", o.ID.Name)
		}
	}
	return nil
}

func allowsEverything(rule map[string]any) bool {
	for _, field := range []string{"apiGroups", "resources", "verbs"} {
		if names, _, _ := unstructured.NestedStringSlice(rule, field); !slices.Contains(names, "*") {
			return false
		}
	}
	return true
}
