// How a batch of bags lies on the device. src/heads/hfmre/cuda/forest.rs builds it.
//
// One matrix holds every node's vector: all sentences, then each level's parents. Bags are listed
// largest first, so the trees still growing at any level are the first of the list, and one product
// makes all their parents.
#pragma once

struct Bag {
  int first, count;  // its sentences' rows
  int root;          // the row of its last parent, or -1 if it has no tree
};

// A node that has no parent yet.
struct Node {
  int row;
  int number;  // within its bag: sentence i is i, and merge j makes count + j
  int leaves;
};

// Two node numbers.
struct Merge {
  int heavy, light;
};
