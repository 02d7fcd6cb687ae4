from glengine._ext.render.compositor import NativeCompositor
from glengine._ext.text.paragraph import Paragraph

def draw_text(compositor: NativeCompositor, text: Paragraph, how: dict[str, float]) -> None: ...
