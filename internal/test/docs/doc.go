// Package docs holds only tests, which keep the contributors' pages in step with the code.
package docs
