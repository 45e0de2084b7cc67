package skills

// Document returns a copy's parsed instructions, and its files, which must not
// be changed. Both are empty for a copy that is not on the disk.
func (f *Finder) Document(c *Copy) (Document, []File) {
	if c.Dir == "" {
		return Document{}, nil
	}
	folder := f.readFolder(c.Dir)
	if folder == nil {
		return Document{}, nil
	}
	return f.readDocument(folder.instructions), folder.files
}
