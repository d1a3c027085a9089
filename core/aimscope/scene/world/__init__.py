"""A scene as the arrays that compiled queries read, kept up to date as things move and change."""
