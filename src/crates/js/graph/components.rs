//! Strongly connected components, by Tarjan's algorithm without recursion.

use oxc_index::{Idx, IndexVec, index_vec};

/// The components of what `roots` reach, each after all those that it leads to.
pub fn components<Id: Idx>(
    node_count: usize,
    roots: impl IntoIterator<Item = Id>,
    mut successors: impl FnMut(Id) -> Vec<Id>,
) -> Vec<Vec<Id>> {
    const UNSEEN: u32 = 0;
    const DONE: u32 = u32::MAX;
    struct Frame<Id> {
        node: Id,
        order: u32,
        stack_height: usize,
        rest: std::vec::IntoIter<Id>,
    }
    // The earliest node still on the stack that each node reaches.
    let mut low: IndexVec<Id, u32> = index_vec![UNSEEN; node_count];
    let (mut stack, mut frames, mut found) = (Vec::new(), Vec::<Frame<Id>>::new(), Vec::new());
    let mut order = 0;
    for root in roots {
        let mut entering = Some(root).filter(|root| low[*root] == UNSEEN);
        loop {
            if let Some(node) = entering.take() {
                order += 1;
                low[node] = order;
                frames.push(Frame {
                    node,
                    order,
                    stack_height: stack.len(),
                    rest: successors(node).into_iter(),
                });
                stack.push(node);
            }
            let Some(frame) = frames.last_mut() else { break };
            let node = frame.node;
            match frame.rest.next() {
                Some(next) if low[next] == UNSEEN => entering = Some(next),
                Some(next) => low[node] = low[node].min(low[next]),
                None => {
                    if low[node] == frame.order {
                        let component = stack.split_off(frame.stack_height);
                        component.iter().for_each(|member| low[*member] = DONE);
                        found.push(component);
                    }
                    frames.pop();
                    if let Some(parent) = frames.last() {
                        low[parent.node] = low[parent.node].min(low[node]);
                    }
                }
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::graph::ModuleId;

    #[test]
    fn components_follow_what_they_lead_to() {
        let edges = [vec![1_usize], vec![2, 3], vec![1], vec![], vec![0]];
        let found = components(5, [ModuleId::new(0)], |node| {
            edges[node.index()].iter().map(|next| ModuleId::new(*next)).collect()
        });
        assert_eq!(found, [vec![3], vec![1, 2], vec![0]]);
    }
}
