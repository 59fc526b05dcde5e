package store

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ErrNoSecret is wrapped by the error for a Secret that does not exist.
var ErrNoSecret = errors.New("it does not exist")

// Secret returns the data of a Secret that a person has put in the state namespace. It returns nil for an empty name.
func (s *Store) Secret(ctx context.Context, name string) (map[string][]byte, error) {
	if name == "" {
		return nil, nil
	}
	secret, err := s.secrets.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		err = ErrNoSecret
	}
	if err != nil {
		return nil, fmt.Errorf("the Secret %s/%s: %w", s.Namespace, name, err)
	}
	return secret.Data, nil
}

// reportKeySecret has the key that signs the cluster's reports, under the name identity.
const reportKeySecret = "hopwise-report-key"

// ReportKey returns the cluster's own private key for its reports. If there is none yet, it stores the one that create
// returns.
func (s *Store) ReportKey(ctx context.Context, create func() ([]byte, error)) ([]byte, error) {
	data, err := s.Secret(ctx, reportKeySecret)
	if !errors.Is(err, ErrNoSecret) {
		return data["identity"], err
	}
	identity, err := create()
	if err != nil {
		return nil, err
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: reportKeySecret}, Data: map[string][]byte{"identity": identity}}
	if _, err := s.secrets.Create(ctx, secret, metav1.CreateOptions{}); err != nil {
		return nil, fmt.Errorf("creating the Secret %s/%s: %w", s.Namespace, reportKeySecret, err)
	}
	return identity, nil
}
