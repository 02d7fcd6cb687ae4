void main() {
    color = texture(source, uv);
}
