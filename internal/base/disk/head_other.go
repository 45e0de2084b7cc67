//go:build !unix

package disk

func readHead(local string, head []byte) (int, error) {
	file, _, err := OpenLocal(local)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Read(head)
}
