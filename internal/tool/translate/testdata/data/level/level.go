// Package level has a variable that another package's init fills.
package level

var tolls []int

func Register(toll int) { tolls = append(tolls, toll) }
func Toll() int         { return tolls[0] }
