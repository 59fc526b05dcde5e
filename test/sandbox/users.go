package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// userGroup is not system:masters, which would bypass RBAC and flow control.
const userGroup = "sandbox:users"

// Kubeconfig writes a kubeconfig for a cluster-admin of that name, and returns
// its path. With a name of its own, a test reads only its own requests in Audit.
func (s *Sandbox) Kubeconfig(user string) (path string, err error) {
	dir, err := os.MkdirTemp(s.dir, "user-")
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, "kubeconfig")
	_, err = s.writeKubeconfig(path, user, userGroup)
	return path, err
}

func (s *Sandbox) writeKubeconfig(path, user, group string) (*rest.Config, error) {
	pair, err := s.authority.issue(user, group)
	if err != nil {
		return nil, err
	}
	const name = "sandbox"
	config := clientcmdapi.NewConfig()
	config.Clusters[name] = &clientcmdapi.Cluster{Server: "https://" + loopback(s.apiPort), CertificateAuthorityData: s.authority.pem}
	config.AuthInfos[name] = &clientcmdapi.AuthInfo{ClientCertificateData: pair.cert, ClientKeyData: pair.key}
	config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	config.CurrentContext = name
	if err := clientcmd.WriteToFile(*config, path); err != nil {
		return nil, err
	}
	return clientcmd.NewDefaultClientConfig(*config, nil).ClientConfig()
}

func (s *Sandbox) admitUsers(ctx context.Context) error {
	_, err := s.client.RbacV1().ClusterRoleBindings().Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: userGroup},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: userGroup}},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		Groups:             []string{userGroup},
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "*", Resource: "*"},
	}}
	return s.processes.await(ctx, "kube-apiserver", func() error {
		answer, err := s.client.AuthorizationV1().SubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
		if err == nil && !answer.Status.Allowed {
			return errors.New("the users' role is not yet in force")
		}
		return err
	})
}
