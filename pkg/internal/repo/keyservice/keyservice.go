// Package keyservice asks SOPS's key service to decrypt data keys. So a cloud KMS and Vault work with no cloud SDK in this
// program.
package keyservice

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// timeout is how long a service may take for one key.
const timeout = 10 * time.Second

// Client asks some key services, and remembers each data key that they give. It is safe for concurrent use.
type Client struct {
	services []service
	// keys has a *dataKey for each group of wrapped keys.
	keys sync.Map
}

type dataKey struct {
	// mu is held while a service is asked, so that products which share a file ask once.
	mu    sync.Mutex
	plain []byte
	// failure is the result of the last try, which ended at failedAt.
	failure  error
	failedAt time.Time
}

type service struct {
	address string
	http    *http.Client
}

// New returns a client for addresses as SOPS_KEYSERVICE has them, with commas between them. It connects to none yet.
func New(addresses string) (*Client, error) {
	c := &Client{}
	for address := range strings.SplitSeq(addresses, ",") {
		address = strings.TrimSpace(address)
		network, place, _ := strings.Cut(address, "://")
		if place == "" || !slices.Contains([]string{"unix", "tcp", "tcp4", "tcp6"}, network) {
			return nil, errors.New("it is not the address of a key service; write unix:///PATH or tcp://HOST:PORT")
		}
		transport := &http.Transport{
			Protocols: new(http.Protocols), IdleConnTimeout: time.Minute,
			// Without pings, every try would go down a connection that has silently died.
			HTTP2: &http.HTTP2Config{SendPingTimeout: timeout},
			DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, network, place)
			},
		}
		transport.Protocols.SetUnencryptedHTTP2(true)
		c.services = append(c.services, service{address, &http.Client{Transport: transport, Timeout: timeout}})
	}
	return c, nil
}

// Decrypt returns the data key that each key of a group wraps. If a try has failed since the given time, it returns that
// failure, so that the releases of one path wait only once.
func (c *Client) Decrypt(ctx context.Context, group []sops.WrappedKey, since time.Time) ([]byte, error) {
	entry, _ := c.keys.LoadOrStore(object.DigestOf(group), &dataKey{})
	key := entry.(*dataKey)
	key.mu.Lock()
	defer key.mu.Unlock()
	if key.plain != nil || key.failedAt.After(since) {
		return key.plain, key.failure
	}
	failure := errors.New("the file names no key that a key service knows; encrypt it again")
	for _, s := range c.services {
		for _, wrapped := range group {
			if key.plain, failure = s.decrypt(ctx, wrapped); failure == nil {
				key.failure = nil
				return key.plain, nil
			}
		}
	}
	if ctx.Err() == nil {
		key.failure = failure
		key.failedAt = time.Now()
	}
	return nil, failure
}

// maxAnswer is far above the size of a data key.
const maxAnswer = 1 << 16

// decrypt makes one gRPC call: a POST over HTTP/2, whose message follows a flag and its length.
func (s service) decrypt(ctx context.Context, key sops.WrappedKey) ([]byte, error) {
	message := decryptRequest(key)
	body := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost/KeyService/Decrypt", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/grpc")
	request.Header.Set("TE", "trailers")
	response, err := s.http.Do(request)
	if err != nil {
		return nil, s.unreachable(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return nil, s.unreachable(err)
	}
	// A refusal with no message has its status among the headers.
	result := func(name string) string { return cmp.Or(response.Trailer.Get(name), response.Header.Get(name)) }
	const prefixSize = 5
	if result("Grpc-Status") == "0" && len(answer) > prefixSize {
		if number, _, n := protowire.ConsumeTag(answer[prefixSize:]); number == plaintextField {
			if plain, _ := protowire.ConsumeBytes(answer[prefixSize+n:]); len(plain) > 0 {
				return plain, nil
			}
		}
	}
	cause, _ := url.PathUnescape(result("Grpc-Message"))
	return nil, fmt.Errorf("the key service at %s cannot open it: %.600s; give that service the right to decrypt with this key",
		s.address, cmp.Or(strings.Join(strings.Fields(cause), " "), "its answer has no key"))
}

func (s service) unreachable(err error) error {
	if timedOut, ok := errors.AsType[net.Error](err); ok && timedOut.Timeout() {
		return fmt.Errorf("the key service at %s has not answered in %s; check that it reaches its KMS or Vault", s.address, timeout)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("the key service at %s cannot be reached: %w; start sops keyservice there", s.address, err)
}
