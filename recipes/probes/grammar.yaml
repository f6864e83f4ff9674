# Parts of the made-up sentences that teach voice, denial and mere co-occurrence (model-written).
# In a frame A acts on B; C and D are bystanders unless a group says otherwise.
# {v} {vs} {ved} {ven} {ving} are the forms of one verb; {w...} those of a second one.

# Base form, then the past and the participle where they are not regular.
verbs: >-
  absorb, accuse, activate, admire, adopt, advise, affect, alter, annex, appoint, approve, arrest,
  attack, attract, audit, betray, bite bit bitten, blame, break broke broken, build built built,
  capture, carry, challenge, chase, choose chose chosen, cite, command, compose, conquer, consume,
  contaminate, control controlled controlled, convert, copy, cover, create, criticise, damage, defend,
  degrade, deliver, design, destroy, detect, direct, discover, displace, dissolve, dominate,
  draw drew drawn, drive drove driven, edit, elect, emit emitted emitted, enclose, endorse, erode,
  examine, expel expelled expelled, finance, follow, generate, govern, guard, guide, heat, host, imitate,
  improve, infect, influence, injure, inspect, inspire, interview, invade, invent, invite, kill, launch,
  lead led led, license, limit, maintain, marry, measure, mentor, modify, monitor, nominate, occupy,
  operate, oppose, overtake overtook overtaken, oxidise, paint, pollinate, power, praise, prevent, process,
  promote, prosecute, protect, publish, punish, raise, record, regulate, release, repair, replace,
  represent, rescue, review, sponsor, steal stole stolen, stimulate, strike struck struck, succeed, sue,
  supervise, supply, support, surround, teach taught taught, test, threaten, translate, transmit transmitted transmitted,
  transport, visit, warn, weaken, withhold withheld withheld

# The act, then the one who does it.
nouns: >-
  absorption absorber, activation activator, invasion invader, creation creator, destruction destroyer,
  discovery discoverer, inspection inspector, invention inventor, protection protector, publication publisher,
  regulation regulator, sponsorship sponsor, supervision supervisor, translation translator, conquest conqueror,
  criticism critic, defence defender, design designer, imitation imitator, occupation occupier, promotion promoter,
  prosecution prosecutor, rescue rescuer, review reviewer, operation operator, detection detector, supply supplier

things: >-
  acid rain, algae, amber, barley, basalt, beetles, bronze, candle wax, cargo ships, cedar, chalk, clay soil,
  coastal fog, copper wire, coral, cotton, crop failure, customs officers, deep frost, diesel, drought, dust storms,
  farmers, ferns, fertiliser, flax, fungi, glaciers, granite, gravel, groundwater, hail, heavy traffic, honey, humidity,
  irrigation, ivy, jurors, lava, lichen, lightning, limestone, linen, locusts, maize, methane, mildew, miners, monks,
  moss, mould, night trains, nitrogen, noise, olive oil, ozone, peat, pilgrims, plankton, pollen, poverty, quartz,
  radar, rainfall, resin, rice, road salt, rust, sailors, sandstone, sawdust, sea ice, sediment, sewage, silk, smog,
  soil erosion, soldiers, soot, steam, sunlight, tenants, tides, timber, tourism, truancy, ultraviolet light,
  vinegar, volcanic ash, weavers, weeds, wheat, wild yeast, wind shear, wool, the abbey, the archive, the bailiff,
  the bridge, the canal, the choir, the city council, the dam, the ferry, the granary, the harbour, the judge,
  the landlord, the lighthouse, the mayor, the museum, the navy, the orchard, the parish, the reservoir, the school board,
  the sensor, the telescope, the treaty, the tribunal, the vineyard, a beacon, a courier, a glacier lake, a hedge,
  a kiln, a landslide, a magnet, a new law, a satellite, a shepherd, a storm surge, a thin film, a water tower

openings:
  - "Last autumn,"
  - "According to the minutes,"
  - "In 1987"
  - "After a long delay,"
  - "As expected,"
  - "Within weeks"
  - "Records show that"
  - "It is well known that"
  - "Witnesses confirmed that"
  - "We observed that"
  - "On Wednesday"
  - "Although few people noticed,"
  - "Despite not being ready,"
  - "Nobody was surprised when"
  - "In most cases,"
  - "Soon afterwards,"
  - "The inquiry established that"
  - "While {D} stayed behind,"
  - "Unlike {D},"
  - "Far from {D},"
  - "According to {D},"

closings:
  - " in the spring"
  - " for many years"
  - " at great cost"
  - " without any warning"
  - " during the second season"
  - " on 4 May"
  - " in less than a day"
  - ", officials said"
  - ", which surprised no one"
  - ", but the story did not end there"
  - ", though it may not matter now"
  - " and then moved on"
  - " before the rains came"
  - " under normal conditions"
  - ", said {D}"
  - " long before {D} appeared"
  - ", while {D} remained unchanged"

adverbs: [quickly, finally, also, often, partly, openly, later, strongly, recently, already, successfully, usually, still]

# A acts on B.
stated:
  - "{A} {adverb} {ved} {B}"
  - "{A} {ved} {B}"
  - "{A} {adverb} {vs} {B}"
  - "{A} {vs} {B}"
  - "{A} has {adverb} {ven} {B}"
  - "{A} is {ving} {B}"
  - "{A} managed to {v} {B}"
  - "{A} is known to {v} {B}"
  - "{A} can {v} {B}"
  - "{A} went on to {v} {B}"
  - "{A}, which {ved} {B}, is well documented"
  - "{A}, once thought harmless, {ved} {B}"
  - "{A} made headlines by {ving} {B}"
  - "after {ving} {B}, {A} drew wide attention"
  - "it was {A} that {ved} {B}"
  - "{A} {ved} an old neighbour, {B}"
  - "{A} {ved} {B} but not {C}"
  - "{A} {ved} {B} rather than {C}"
  - "{A}, not {C}, {ved} {B}"
  - "{A} arrived after {C} and {ved} {B}"
  - "{A} is the {doer} of {B}"
  - "{A}, a {doer} of {B}, was in the news"
  - "{A} carried out the {act} of {B}"
  - "{A}'s {act} of {B} took months"
  - "{B} was {adverb} {ven} by {A}"
  - "{B} was {ven} by {A}"
  - "{B} is {adverb} {ven} by {A}"
  - "{B} has been {ven} by {A}"
  - "{B} is being {ven} by {A}"
  - "{B} can be {ven} by {A}"
  - "{B} got {ven} by {A}"
  - "{B} was {ven} in the following year by {A}"
  - "{B} was {ven} by a newcomer, {A}"
  - "{B}, {ven} by {A}, is well documented"
  - "{B}, which was {ven} by {A}, changed little"
  - "{B}, which {A} {ved}, changed little"
  - "{B} ended up being {ven} by {A}"
  - "{B} changed a great deal after {A} {ved} it"
  - "{adverb} {ven} by {A}, {B} drew wide attention"
  - "{B} was {ven} by {A} and not by {C}"
  - "{B}, like nothing else near {C}, was {ven} by {A}"
  - "the {act} of {B} by {A} took months"
  - "the {doer} of {B} is {A}"
  - "{B}'s {doer}, {A}, was in the news"
  - "{B} {doer} {A} was in the news"
  - "{B} owes its {act} to {A}"

# A acts on B and on C.
two_objects:
  - "{A} {ved} {B} and {C}"
  - "{A} {vs} both {B} and {C}"
  - "{A} {ved} {B} and later {wed} {C}"
  - "{A}, which {vs} {B}, also {ws} {C}"
  - "{B} and {C} were {ven} by {A}"
  - "{B} was {ven} by {A}, which also {wed} {C}"

# A and C act on B.
two_subjects:
  - "{A} and {C} {adverb} {ved} {B}"
  - "{B} was {ven} by {A} and {C}"
  - "{B}, {ven} by {A}, was {wen} by {C}"
  - "{A} {ved} {B}, which was then {wen} by {C}"

# A acts on B, and C on D.
two_facts:
  - "{A} {ved} {B}, and {C} {wed} {D}"
  - "{A} {vs} {B}, whereas {C} {vs} {D}"
  - "while {A} {ved} {B}, {D} was {wen} by {C}"
  - "{B} was {ven} by {A}; {C} {wed} {D}"
  - "{B} was {ven} by {A} and {D} by {C}"

# That A acts on B is denied, or only imagined.
denied:
  - "{A} did not {v} {B}"
  - "{A} does not {v} {B}"
  - "{A} didn't {v} {B}"
  - "{A} never {ved} {B}"
  - "{A} has not {ven} {B}"
  - "{A} has yet to {v} {B}"
  - "{A} cannot {v} {B}"
  - "{A} no longer {vs} {B}"
  - "{A} failed to {v} {B}"
  - "{A} refused to {v} {B}"
  - "{A} decided against {ving} {B}"
  - "{A} denied {ving} {B}"
  - "{A} denies that it {ved} {B}"
  - "{A} gave up its attempt to {v} {B}"
  - "{A} is unlikely to {v} {B}"
  - "{A} might {v} {B} one day"
  - "{A} would have {ven} {B} with more time"
  - "{A} hopes to {v} {B}"
  - "{A} is thinking of {ving} {B}"
  - "{A} is rumoured to be {ving} {B}"
  - "{A} is not the {doer} of {B}"
  - "{A} was never a {doer} of {B}"
  - "{A} had no part in the {act} of {B}"
  - "{B} was not {ven} by {A}"
  - "{B} isn't {ven} by {A}"
  - "{B} has never been {ven} by {A}"
  - "{B} could perhaps be {ven} by {A}"
  - "{B} was wrongly said to be {ven} by {A}"
  - "if {A} {ved} {B}, much would change"
  - "if {B} were {ven} by {A}, we would know"
  - "it is not true that {A} {ved} {B}"
  - "there is no evidence that {A} {vs} {B}"
  - "it is unclear whether {A} will {v} {B}"
  - "claims that {A} {ved} {B} proved false"
  - "the {act} of {B} by {A} never happened"

# The entities only share a sentence.
unrelated:
  - "{A} and {B} appear in the same list"
  - "{A} and {B} were {adverb} {ven}"
  - "both {A} and {B} {ved} the area"
  - "neither {A} nor {B} was mentioned again"
  - "the survey covered {A}, {B} and {C}"
  - "visitors asked about {A} or {B}"
  - "{A} {ved} the coast, while {B} {wed} the hills"
  - "{A} was {ven} early, and {B} was {wen} late"
  - "{A} grew steadily as {B} declined"
  - "{A} came up in the morning and {B} after lunch"
  - "{A} was ready on time, but {B} was not"
  - "{A} {ved} the site in the year that {B} disappeared"
  - "although {A} is familiar, few have heard of {B}"
  - "when {A} {ved} the village, nobody was thinking of {B}"
  - "one page describes {A}; another is about {B}"
  - "a leaflet on {A} lay next to a picture of {B}"
  - "someone {ved} {A} and someone else {wed} {B}"
  - "they {ved} {A} before they {wed} {B}"
  - "the talk moved from {A} to {B}"
  - "{A} has nothing to do with {B}"
  - "{A} was listed just above {B}"
  - "news of {A} broke on the same day as a story about {B}"
  - "{A}, like {B}, has a long history"
  - "people sometimes confuse {A} with {B}"
  - "{A} had a quiet week, and so did {B}"
