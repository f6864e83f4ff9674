# How each budget is scored. `effort` is the share that is run of what a costly method allows.
protocols:
  smoke: {queries: 1, episodes: 2, runs: 1}
  quick: {queries: 3, runs: 1, effort: 0.2}
  cpu: {queries: 3, runs: 5}
  paper: {queries: 1, episodes: 10000, runs: 5}

# A column is the mean over its training sets and its shapes, each [N, K].
columns:
  pubmed: &pubmed {set: pubmed, train: [fewrel]}
  semeval: &semeval {set: semeval, train: [fewrel]}
  wiki: &wiki {set: wiki, train: [fewrel]}
  multi: &multi {set: music, train: [crossre]}
  single: &single {set: music, train: [crossre-ai, crossre-literature, crossre-politics, crossre-science]}

# `published` has a figure for each column. A `full` method is trained with each of --seeds.
tables:
  clearre-1:
    title: ClearRE's Table 1, CrossRE music
    note: The published figures are of unstated splits.
    columns:
      multi 5-way 1-shot: {<<: *multi, shapes: [[5, 1]]}
      multi 5-way 5-shot: {<<: *multi, shapes: [[5, 5]]}
      multi 10-way 1-shot: {<<: *multi, shapes: [[10, 1]]}
      multi 10-way 5-shot: {<<: *multi, shapes: [[10, 5]]}
      single 5-way 1-shot: {<<: *single, shapes: [[5, 1]]}
      single 5-way 5-shot: {<<: *single, shapes: [[5, 5]]}
      single 10-way 1-shot: {<<: *single, shapes: [[10, 1]]}
      single 10-way 5-shot: {<<: *single, shapes: [[10, 5]]}
    rows:
      proto: {published: [67.70, 80.71, 58.65, 76.82, 52.20, 64.65, 39.86, 50.82]}
      hcrp: {published: [70.47, 85.05, 59.17, 78.51, 60.34, 70.68, 47.53, 60.70]}
      ida: {published: [70.51, 85.51, 62.13, 78.53, 60.60, 71.39, 47.22, 62.15]}
      cp: {published: [78.33, 86.89, 70.95, 78.36, 49.96, 70.70, 44.45, 53.82]}
      lpd: {published: [81.90, 86.87, 69.81, 78.65, 62.35, 75.39, 48.39, 63.36]}
      clearre: {full: true, published: [84.52, 88.86, 74.05, 79.41, 64.37, 76.97, 50.07, 65.40]}
  clearre-2:
    title: ClearRE's Table 2, PubMed
    note: &hidden The published figures are of a hidden test set, and ours of the public one.
    columns: &on-pubmed
      5-way 1-shot: {<<: *pubmed, shapes: [[5, 1]]}
      5-way 5-shot: {<<: *pubmed, shapes: [[5, 5]]}
      10-way 1-shot: {<<: *pubmed, shapes: [[10, 1]]}
      10-way 5-shot: {<<: *pubmed, shapes: [[10, 5]]}
    rows:
      proto: {published: [40.12, 51.50, 26.45, 36.93]}
      bert-pair: {published: [67.41, 78.57, 54.89, 66.85]}
      hcrp: {published: [76.34, 83.03, 63.77, 72.94]}
      ida: {published: [76.30, 84.71, 67.87, 75.84]}
      cp: {published: [79.70, 84.90, 68.10, 79.80]}
      lpd: {published: [82.81, 88.98, 70.51, 78.76]}
      clearre: &clearre {method: clearre, full: true, published: [84.68, 91.60, 73.88, 83.92]}
  clearre-3:
    title: ClearRE's Table 3, ablations
    note: &ablations The paper prints 79.78 for the first cell, where its Table 2 implies 79.28.
    columns: &means
      pubmed 1-shot: {<<: *pubmed, shapes: [[5, 1], [10, 1]]}
      pubmed 5-shot: {<<: *pubmed, shapes: [[5, 5], [10, 5]]}
      single: {<<: *single, shapes: &all [[5, 1], [5, 5], [10, 1], [10, 5]]}
      multi: {<<: *multi, shapes: *all}
    rows:
      clearre: &whole {full: true, published: [79.28, 87.76, 64.20, 81.71]}
      without context: {method: clearre, without: [context], published: [77.65, 86.09, 61.57, 80.00]}
      without label_prompt: &no-names {method: clearre, without: [label_prompt], published: [77.42, 85.37, 61.66, 80.24]}
      without pretraining: {method: clearre, without: [pretraining], published: [73.32, 81.92, 57.74, 75.25]}
      without mlm: {method: clearre, without: [mlm], published: [75.58, 84.03, 60.30, 78.51]}
      without supcon: &no-supcon {method: clearre, without: [supcon], published: [75.04, 83.58, 59.14, 77.48]}
  clearre-4:
    title: ClearRE's Table 4, language models on PubMed
    note: The published language model is ChatGPT, on a split that is not stated.
    columns:
      5-way 1-shot: {<<: *pubmed, shapes: [[5, 1]]}
    rows:
      plain prompt: {prompt: plain, published: [80.44]}
      enriched prompt: {prompt: enriched, published: [82.86]}
      clearre: {full: true, published: [84.68]}
  clearre-5:
    title: ClearRE's Table 5, Wikipedia
    note: *hidden
    columns:
      5-way 1-shot: {<<: *wiki, shapes: [[5, 1]]}
      5-way 5-shot: {<<: *wiki, shapes: [[5, 5]]}
      10-way 1-shot: {<<: *wiki, shapes: [[10, 1]]}
      10-way 5-shot: {<<: *wiki, shapes: [[10, 5]]}
    rows:
      proto: {published: [89.13, 94.38, 82.77, 90.05]}
      bert-pair: {published: [88.32, 93.22, 80.63, 87.02]}
      hcrp: {set: [episodes.losses.label_contrast=1], published: [96.42, 97.96, 93.97, 96.46]}
      cp: {published: [95.10, 97.10, 91.20, 94.70]}
      lpd:
        set: [episodes.label_dropout=0.4]
        paper: [episodes.steps=10000]
        published: [98.17, 98.29, 96.66, 96.75]
      clearre:
        full: true
        set: [episodes.label_dropout=0.4]
        paper: [episodes.steps=10000]
        published: [98.33, 98.57, 97.35, 97.10]
  clearre-6:
    title: ClearRE's Table 6, further ablations
    note: *ablations
    columns: *means
    rows:
      clearre: *whole
      without semantic_filter: {method: clearre, without: [semantic_filter], published: [79.07, 87.20, 63.47, 81.22]}
      without feature_filter: {method: clearre, without: [feature_filter], published: [78.97, 87.11, 63.55, 80.96]}
      without label_prompt: *no-names
      without similar_names: {method: clearre, without: [similar_names], published: [77.85, 85.77, 61.98, 80.58]}
      without random_names: {method: clearre, without: [random_names], published: [78.20, 86.01, 62.21, 80.83]}
      without supcon: *no-supcon
      without hard_negatives: {method: clearre, without: [hard_negatives], published: [75.85, 84.05, 60.76, 79.33]}
  clearre-7:
    title: ClearRE's Table 7, random names in the label prompt
    note: *hidden
    columns: *on-pubmed
    rows:
      1 name: *clearre
      2 names: {method: clearre, set: [inputs.random_names=2], published: [84.75, 91.53, 73.59, 83.97]}
      3 names: {method: clearre, set: [inputs.random_names=3], published: [84.62, 91.58, 73.85, 83.90]}
      4 names: {method: clearre, set: [inputs.random_names=4], published: [84.70, 91.55, 73.90, 83.83]}
  clearre-8:
    title: ClearRE's Table 8, the filters' k
    note: *hidden
    columns: *on-pubmed
    rows:
      k=4: {method: clearre, set: [filters.k=4], published: [84.54, 91.46, 73.76, 83.77]}
      k=5: *clearre
      k=6: {method: clearre, set: [filters.k=6], published: [84.68, 91.71, 73.88, 83.91]}
      k=7: {method: clearre, set: [filters.k=7], published: [84.74, 91.55, 73.93, 83.92]}
      k=8: {method: clearre, set: [filters.k=8], published: [84.61, 91.67, 73.85, 83.86]}
  ida-1:
    title: IDA's Table 1, PubMed
    columns: *on-pubmed
    rows:
      proto: {published: [66.22, 77.47, 49.77, 65.63]}
      proto-adv: {published: [41.09, 67.26, 28.32, 40.01]}
      mtb: {without: [pretraining], published: [56.42, 68.28, 40.74, 54.56]}
      gnn: {published: [36.44, 37.19, 26.00, 28.07]}
      siamese: {published: [66.58, 78.69, 52.30, 64.45]}
      maml: {published: [66.62, 78.53, 51.90, 65.57]}
      dafec: {published: [30.21, 30.51, 15.17, 17.27]}
      regrab: {published: [71.70, 80.74, 61.66, 74.06]}
      regrab-adv: {published: [65.10, 71.61, 56.44, 56.71]}
      ida: &ida-pubmed {full: true, published: [76.30, 84.71, 67.87, 75.84]}
  ida-2:
    title: IDA's Table 2, SemEval
    columns: &on-semeval
      5-way 1-shot: {<<: *semeval, shapes: [[5, 1]]}
      5-way 5-shot: {<<: *semeval, shapes: [[5, 5]]}
      10-way 1-shot: {<<: *semeval, shapes: [[10, 1]]}
      10-way 5-shot: {<<: *semeval, shapes: [[10, 5]]}
    rows:
      proto: {published: [41.39, 59.51, 27.62, 42.96]}
      proto-adv: {published: [26.96, 48.06, 13.15, 28.19]}
      mtb: {without: [pretraining], published: [34.03, 47.90, 21.40, 30.57]}
      gnn: {published: [32.13, 37.12, 14.71, 17.92]}
      siamese: {published: [41.67, 53.57, 28.06, 39.52]}
      maml: {published: [42.75, 52.87, 27.89, 43.06]}
      dafec: {published: [24.72, 25.98, 11.17, 13.37]}
      regrab: {published: [49.56, 64.57, 36.17, 54.10]}
      regrab-adv: {published: [50.71, 65.46, 38.61, 54.56]}
      ida: &ida-semeval {full: true, published: [53.21, 67.16, 39.99, 57.00]}
  ida-3:
    title: IDA's Table 3, ablations on PubMed
    columns: *on-pubmed
    rows:
      without both: {method: ida, without: [sinkhorn, contrastive], published: [71.70, 80.74, 61.66, 74.06]}
      without contrastive: {method: ida, without: [contrastive], published: [72.79, 80.69, 64.55, 73.49]}
      without sinkhorn: {method: ida, without: [sinkhorn], published: [73.80, 81.02, 62.95, 73.25]}
      ida: *ida-pubmed
  ida-4:
    title: IDA's Table 4, ablations on SemEval
    columns: *on-semeval
    rows:
      without both: {method: ida, without: [sinkhorn, contrastive], published: [49.56, 64.57, 36.17, 54.10]}
      without contrastive: {method: ida, without: [contrastive], published: [52.19, 66.08, 39.26, 54.79]}
      without sinkhorn: {method: ida, without: [sinkhorn], published: [51.67, 65.03, 39.42, 54.27]}
      ida: *ida-semeval
  others:
    title: The methods that IDA's tables lack, on SemEval
    columns: *on-semeval
    rows: {untrained: {}, bert-pair: {}, hcrp: {}, cp: {}, lpd: {}, clearre: {full: true}}
