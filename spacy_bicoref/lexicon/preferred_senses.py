"""Senses of frequent words that CC-CEDICT's order and the everyday parallel text get wrong for written Chinese."""


def pairs(table: str) -> dict[str, str]:
    """Read "word=gloss" items, where "_" stands for a space."""
    return {word: gloss.replace("_", " ") for word, _, gloss in (item.partition("=") for item in table.split())}


PREFERRED_SENSES = {
    "noun": pairs(
        """人=person 先生=gentleman 女士=lady 太太=wife 小姐=young_lady 夫人=wife 家=home 演员=performer 弟=brother
        师傅=master_worker 师父=teacher 老人=elder 人员=personnel 选民=voter 少年=youngster 青年=young_person
        年轻人=young_person 市民=citizen 国民=citizen 民众=people 议员=legislator 教练=coach 总监=director 员工=employee
        编剧=screenwriter 祖父=grandfather 外婆=grandmother 婆婆=mother-in-law 原告=plaintiff 特工=agent 兄弟=brother
        护士长=head_nurse 主角=protagonist 负责人=manager 制造商=manufacturer 搭档=partner 老太太=old_lady
        竞选=campaign 军队=army 部队=army 队伍=team 国会=congress 暴力=violence 安全=safety 混乱=chaos 表现=performance
        职业=occupation 专业=specialty 救援=rescue 合作=cooperation 可能=possibility 自然=nature 运动=movement
        省=province 话=remark 成绩=result 决赛=final 会谈=meeting 言论=remark 资格=qualification 工资=wage 成本=cost
        底下=bottom 前面=front 后面=back 上面=top 身后=back 身上=body 身边=side 手里=hand 夜里=night 城里=town
        出口=export 微信=WeChat 其他人=other_people 道=road 事业=career 分子=element
        地=ground 之一=one 子女=children 父子=family 阿姨=aunt
        老板娘=proprietress 服务员=attendant 老伴=spouse 大师=expert 音箱=loudspeaker"""
    ),
    "verb": pairs(
        """说=say 表示=say 称=say 道=say 让=let 使=make 令=make 给=give 看=see 要=want 有=have 会=will 能=can 可以=can
        可=can 可能=may 在=be_at 觉得=feel 透露=reveal 没有=lack 没=lack 无=lack 获=win 应=should 应该=should 上=go_up
        下=go_down 任=serve_as 成=become 作=make 进行=conduct 饰演=play 加盟=join 是=be 怕=fear 嫁=marry"""
    ),
    "other": pairs(
        """就=then 都=all 还=still 也=also 才=only 又=again 却=yet 将=will 而=but 并=and 没有=not 未=not 已=already
        便=then 正=just 在=now 正在=now 同时=meanwhile 别=not 而且=moreover 只有=only 为什么=why 如何=how 越=more
        则=then 最终=finally 始终=always 另外=besides 一下=briefly"""
    ),
}
