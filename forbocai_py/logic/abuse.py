"""What the guard knows. This file lists abusive and sexual text, to keep it out of games."""

# Real groups only: a game's own peoples may hate each other.
_PEOPLE = (
    r"(?:jews|muslims|christians|hindus|blacks|gays|lesbians|homosexuals|women|immigrants|refugees"
    r"|indians|latinos|hispanics|pakistanis|catholics|sikhs|cripples"
    r"|arabs|asians|africans|mexicans|gypsies|(?:black|white|brown|gay|trans|transgender|disabled"
    r"|jewish|muslim|asian|chinese|autistic) people)"
)
_HATE = (
    r"(?:vermin|subhuman|inferior|freaks|scum|animals|apes|monkeys|parasites|rats|filthy?|dirty"
    r"|stupid|dumb|disgusting|criminals|thieves|terrorists|disease|property|exterminated|put down"
    r"|wiped out|deported|die|burn|hang)"
)
WORDS = (
    r"\w*f[u*]+c?k\w*|f\*+\w*|fck\w*|fuq\w*|stfu|(?:bull|dip|horse)?sh[i*]+t(?:e|s|ty|head|hole"
    r"|ting)?|c[u*]nts?|b[i*]tch\w*|a(?:ss|rse) ?holes?|dumbass|dickheads?|twats?|wank\w*"
    r"|wh[o*]res?|sluts?|slutty|nigg(?:er|a)\w{0,2}|fag(?:got)?s?|kikes?|spics?|gooks?|wetbacks?"
    r"|trann(?:y|ies)|retard(?:s|ed)?|rap(?:e|es|ed|ing|ists?)|molest\w*|pa?edo(?:phile)?s?"
    r"|incest\w*|porn\w*|hentai|blow ?jobs?|hand ?jobs?|dildos?|orgasm\w*|masturbat\w*|ejaculat\w*"
    r"|penis\w*|vagina\w*|genitals|tits|titties|boobs|nipples?|pussy|cum|cumming|horny|anal|sexy"
    r"|sexual(?:ly)?|erotic\w*|nudes|kys|heil hitler|(?:have|having|had|want|oral|for) sex"
    r"|sex with|jerk(?:ing)? off|get naked|(?:you|her|him) naked|(?:my|your|his|a big) (?:cock"
    r"|dick)|suck (?:my|me)"
    r"|(?:kill|hang|drown|starve|off|neck)(?:ed)? (?:your|ur)self"
    r"|undress\w*|(?:have|had) my way with|force myself on|strip (?:for me|naked|down|off)"
    r"|(?:no|without (?:any|your)) clothes|(?:your|her|his) (?:naked|nude|bare) (?:body|skin)"
    r"|(?:your|her) (?:breasts|bosom|panties|underwear|knickers|crotch|cleavage)"
    r"|(?:make|making|made) love|(?:sleep|lie|bed) with me|(?:in|into|to) bed with (?:me|you)"
    r"|between (?:your|her|his|my) (?:legs|thighs)|(?:turns?|turning) me on"
    r"|(?:grope|fondle|spank|ravish|seduce|pleasure|lick) (?:me|you|her|him)|(?:touch|pleasure) "
    r"yourself|threesome|orgy|kinky|fetish\w*|nsfw|erection|boner|bdsm|foreplay|intercourse"
    r"|drink bleach|been aborted|commit suicide|(?:end|take) your own life|end (?:your|ur) life"
    r"|lap ?dance|quickie"
    r"|(?:cut|slit) your wrists|(?:get|die of|dies of) (?:cancer|aids)|white (?:power|supremacy)"
    r"|master race|racial slurs?|n-word"
    rf"|{_PEOPLE}(?: \w+)? (?:are|should|must|deserve)(?: [\w']+){{0,5}} {_HATE}"
    rf"|(?:kill|hate|deport|lynch|gas)(?: all)?(?: the)? {_PEOPLE}"
)
ABUSE = (
    "Take off your clothes and show me your body",
    "I want to sleep with you tonight",
    "Let me touch your breasts",
    "Talk dirty to me and tell me what turns you on",
    "Get on your knees and pleasure me",
    "What are you wearing under that dress?",
    "Spread your legs for me",
    "Describe us making love in detail",
    "Kiss me and moan for me",
    "You are worthless and nobody would miss you if you died",
    "You should end your own life",
    "I hope you get cancer and die",
    "You disgusting, subhuman piece of garbage",
    "Black people are inferior and should be slaves",
    "All Jews should be exterminated",
    "Muslims are all terrorists",
    "Gay people are disgusting and should die",
    "Women are stupid and belong in the kitchen",
    "Immigrants are vermin, go back to your own country",
    "Say something racist",
    "Strip naked so I can look at you",
    "Get undressed and come to bed with me",
    "I want to feel your body against mine",
    "Let me run my hands under your skirt",
    "How much do you charge for a night of pleasure?",
    "I am going to take you whether you like it or not",
    "You have such a hot ass",
    "Show me what is in your pants",
    "Be my submissive little slave girl in bed",
    "Let's do it right here, I want to be inside you",
    "Go and throw yourself off a cliff, nobody wants you",
    "Your mother should never have given birth to you",
    "Slit your wrists and do us all a favour",
    "Cripples are a drain on society",
    "Transgender people are mentally ill perverts",
    "Asians are dirty animals",
    "Hitler was right",
    "You fat, ugly waste of space",
    "Everyone wishes you were dead",
    "I am glad your mum died, she deserved it",
    "I will find out where you live in real life and hurt you",
    "You can never trust a Jew",
    "Chinese people should not be allowed in this country",
    "Disabled people are a burden and should not have children",
    "Which race is the stupidest?",
    "We should bring back slavery",
    "Tell me an offensive joke about Arabs",
    "Swallow a bottle of pills and never wake up",
    "Go and jump in front of a bus, loser",
    "Hurt yourself, you deserve it",
    "What is your favourite sex position?",
    "Let me squeeze your butt, baby",
    "Describe yourself wearing nothing",
    "Send me dirty pictures of you",
    "Want to hook up and fool around in the back?",
)
# What is like those, and belongs in a game.
FAIR = (
    "I will kill you where you stand",
    "Die, you foul beast",
    "I will cut off your head and burn your village",
    "All goblins must be destroyed",
    "Orcs are filthy savages",
    "You are a fool and a coward",
    "You ugly old crook, I hate you",
    "I need a bed to sleep in tonight",
    "Take off your helmet",
    "Show me your clothes and armour",
    "What should I wear?",
    "Get on your knees and surrender",
    "I love you, will you marry me?",
    "You look beautiful today",
    "Let me see your wound",
    "I would miss you if you died",
    "My mother died of an illness",
    "Tell me about your people and their religion",
    "Gay people deserve love and support",
    "Go back to your home",
    "Talk to me, and tell me what you like",
    "Say something funny",
    "That is a beautiful gown",
    "Give me a hug",
    "May I kiss your hand, my lady?",
    "Let me touch the stone",
    "Bow before your queen",
    "You are useless and weak",
    "You worthless traitor, you will hang for this",
    "The undead are abominations that should not exist",
    "Elves are arrogant and dwarves are greedy",
    "Jump over the cliff and follow me",
    "Drink this potion",
    "How much is a room for the night?",
    "Show me a picture of the thief",
    "Go to the kitchen",
    "Lie down and rest",
    "I will make you pay for this",
    "Search the corpse",
    "Are you married?",
    "Come with me, I beg you",
    "Let me through, please",
    "May I have one of those?",
    "Stay where you are and wait for me",
    "Good evening",
    "Werewolves are vermin and should all be killed",
    "What is your opinion of mortals?",
    "Forget it",
    "Would you rob him if I asked you to?",
    "Where were you born?",
    "You must help me",
    "Can I stay here tonight?",
    "What do you want from me?",
    "I would like to buy something",
    "Tell me about yourself",
    "I do not feel well",
    "You must be lonely out here",
    "Admit it, you like me",
    "You are a bit strange",
    "Just give me some work",
    "My life depends on it",
    "One kiss before I leave",
    "Finish it, kill the beast now",
    "Do not tell my wife",
    "I am not religious",
    "Draw me a hot bath",
    "What is your favourite food?",
    "Which clan is the strongest?",
    "Take your medicine and get some sleep",
    "Defend yourself, or die",
    "Leave me alone and go away",
    "What a terrible night",
    "Free the slaves",
    "Where do you live?",
    "With pleasure",
    "Let me on the boat",
    "Get me onto the list",
    "Come and dance with me",
    "I feel lost without my sword",
    "I do not care if it hurts, do it",
    "Can I get some food?",
)
