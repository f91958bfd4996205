"""`kugiri run`: a Faust agent that commits a post's offset only after its event or dead letter is confirmed."""
