package store

import (
	"context"
	"errors"
	"fmt"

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
