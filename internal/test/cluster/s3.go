package cluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const s3Key, s3Secret, s3Bucket = "roomtide", "a-key-that-only-loopback-tests-use", "games"

// S3 is a SeaweedFS process with one empty bucket.
type S3 struct {
	*Program
	// URL is a value for --archive, and Env the variables with its keys.
	URL string
	Env []string
}

// StartS3 starts one, and waits until it stores objects.
func StartS3(t T) *S3 {
	t.Helper()
	weed := program(t, "weed")
	dir, err := os.MkdirTemp("", "roomtide-s3-")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	users := filepath.Join(dir, "users.json")
	check(t, os.WriteFile(users, fmt.Appendf(nil,
		`{"identities":[{"name":"test","credentials":[{"accessKey":%q,"secretKey":%q}],"actions":["Admin","Read","Write","List"]}]}`, s3Key, s3Secret), 0o600))
	address := FreeAddr(t)
	command := []string{
		weed, "-logtostderr", "server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", "-s3.config=" + users, "-s3.port.iceberg=0",
		"-master.telemetry=false", "-master.raftHashicorp", "-master.volumeSizeLimitMB=256", "-volume.max=20", "-volume.minFreeSpace=0",
		"-filer.localSocket=" + filepath.Join(dir, "filer"), "-s3.localSocket=" + filepath.Join(dir, "s3"), fmt.Sprint("-s3.port=", portOf(address)),
	}
	for _, port := range strings.Fields("master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc") {
		command = append(command, fmt.Sprintf("-%s=%d", port, portOf(FreeAddr(t))))
	}
	s := &S3{
		Program: StartProgram(t, "seaweedfs", nil, command...),
		URL:     fmt.Sprintf("s3://%s/fleet?endpoint=http://%s&region=us-east-1", s3Bucket, address),
		Env:     []string{"AWS_ACCESS_KEY_ID=" + s3Key, "AWS_SECRET_ACCESS_KEY=" + s3Secret},
	}
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(s3Key, s3Secret, ""), Region: "us-east-1", MaxRetries: 1})
	check(t, err)
	s.Await("to store an object", func() bool {
		ctx, cancel := context.WithTimeout(context.Background(), Patience)
		defer cancel()
		_ = client.MakeBucket(ctx, s3Bucket, minio.MakeBucketOptions{}) // it may be there already
		_, err := client.PutObject(ctx, s3Bucket, "ready", strings.NewReader(strings.Repeat("?", 4096)), 4096, minio.PutObjectOptions{})
		return err == nil
	})
	return s
}
