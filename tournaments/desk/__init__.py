"""The director's desk and the settings form, which the admin and the site each show in their own frame."""
