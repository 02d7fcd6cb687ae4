"""The game's text in Chinese. The glyphs come from a font of the system's."""
# ruff: noqa: RUF001

CHINESE = {
    "ISLAND PATROL": "海岛巡航",
    "Loading": "加载中",
    "Play": "开始游戏",
    "Options": "设置",
    "Quit": "退出",
    "Back": "返回",
    "Language": "语言",
    "Difficulty": "难度",
    "Easy": "简单",
    "Normal": "普通",
    "Hard": "困难",
    "Music": "音乐",
    "Effects": "音效",
    "Full screen": "全屏",
    "An ace tries {} routes each time it thinks": "王牌敌机每次思考会尝试 {} 条航线",
    "HIGH SCORES": "最高分",
    "LEADERBOARD": "排行榜",
    "Wave {}": "第 {} 波",
    "Score {:,}": "得分 {:,}",
    "PAUSED": "已暂停",
    "Fly on": "继续",
    "Give up": "放弃",
    "GAME OVER": "游戏结束",
    "Your name": "你的名字",
    "Fly again": "再来一局",
    "Title": "主菜单",
    "A fortress is coming!": "空中堡垒来袭！",
    "Fortress down!": "堡垒已击落！",
    "one more gun": "增加一门机炮",
    "a shield": "护盾",
    "clears the sky": "清空敌机",
    "Arrows: fly    Space: fire    P: pause    Tab: show the aces' plans": (
        "方向键：飞行    空格：开火    P：暂停    Tab：显示王牌的航线"
    ),
}
