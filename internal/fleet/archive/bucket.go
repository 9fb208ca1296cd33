package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/roomtide/roomtide/internal/fleet/config"
)

// bucket is Objects in S3, or in a store that speaks its protocol.
type bucket struct {
	client *minio.Client
	name   string
	prefix string // empty, or ending in a slash
}

var errLocation = errors.New("give a folder, or a bucket as s3://BUCKET/PREFIX?endpoint=https://HOST&region=REGION")

func openBucket(location string) (Objects, error) {
	u, err := url.Parse(location)
	if err != nil || u.Scheme != "s3" || s3utils.CheckValidBucketName(u.Host) != nil {
		return nil, errLocation
	}
	query := u.Query()
	for name := range query {
		if name != "endpoint" && name != "region" {
			return nil, fmt.Errorf("there is no parameter %.32q: %w", name, errLocation)
		}
	}
	address := cmp.Or(query.Get("endpoint"), "s3.amazonaws.com")
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Scheme != "https" && endpoint.Scheme != "http" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("the endpoint is a host, with no path, after http:// or https://")
	}
	variable := func(name string) string { return config.Unwrap(os.Getenv(name)) }
	id, secret := variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY")
	if id == "" || secret == "" || u.User != nil {
		return nil, errors.New("a bucket takes its keys from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	b := bucket{name: u.Host, prefix: strings.TrimLeft(strings.TrimRight(u.Path, "/")+"/", "/")}
	b.client, err = minio.New(endpoint.Host, &minio.Options{
		Creds: credentials.NewStaticV4(id, secret, variable("AWS_SESSION_TOKEN")), Secure: endpoint.Scheme == "https",
		Region: cmp.Or(query.Get("region"), variable("AWS_REGION")), MaxRetries: 2,
	})
	return b, err
}

func (b bucket) Put(ctx context.Context, name string, content io.Reader, size int64) error {
	_, err := b.client.PutObject(ctx, b.name, b.prefix+name, content, size, minio.PutObjectOptions{SendContentMd5: true})
	return err
}

func (b bucket) Get(ctx context.Context, name string) (io.ReadCloser, error) {
	content, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.prefix+name, minio.GetObjectOptions{})
	return content, err
}

func (b bucket) List(ctx context.Context, folder string, each func(string) error) error {
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix + folder + "/", Recursive: true}) {
		if object.Err != nil {
			return object.Err
		}
		if err := each(strings.TrimPrefix(object.Key, b.prefix)); err != nil {
			return err
		}
	}
	return ctx.Err() // the iterator just stops, and a short list would pass for a whole one
}

func (b bucket) Delete(ctx context.Context, name string) error {
	return b.client.RemoveObject(ctx, b.name, b.prefix+name, minio.RemoveObjectOptions{})
}
