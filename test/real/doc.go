// Package real tests Hopwise where containers run: its own image, PostgreSQL, and the CloudNativePG operator.
// The tests run inside the node that test/node/run starts. Run them with make test-real.
package real
