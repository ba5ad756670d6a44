//! Strongly connected components, by Tarjan's algorithm without recursion.

/// The components of what `roots` reach, each after all those that it leads to.
pub fn components(
    node_count: usize,
    roots: impl IntoIterator<Item = u32>,
    mut successors: impl FnMut(u32) -> Vec<u32>,
) -> Vec<Vec<u32>> {
    const UNSEEN: u32 = 0;
    const DONE: u32 = u32::MAX;
    struct Frame {
        node: u32,
        order: u32,
        stack_height: usize,
        rest: std::vec::IntoIter<u32>,
    }
    // The earliest node still on the stack that each node reaches.
    let mut low = vec![UNSEEN; node_count];
    let (mut stack, mut frames, mut found) = (Vec::new(), Vec::<Frame>::new(), Vec::new());
    let mut order = 0;
    for root in roots {
        let mut entering = Some(root).filter(|root| low[*root as usize] == UNSEEN);
        loop {
            if let Some(node) = entering.take() {
                order += 1;
                low[node as usize] = order;
                frames.push(Frame {
                    node,
                    order,
                    stack_height: stack.len(),
                    rest: successors(node).into_iter(),
                });
                stack.push(node);
            }
            let Some(frame) = frames.last_mut() else { break };
            let node = frame.node as usize;
            match frame.rest.next() {
                Some(next) if low[next as usize] == UNSEEN => entering = Some(next),
                Some(next) => low[node] = low[node].min(low[next as usize]),
                None => {
                    if low[node] == frame.order {
                        let component = stack.split_off(frame.stack_height);
                        component.iter().for_each(|member| low[*member as usize] = DONE);
                        found.push(component);
                    }
                    frames.pop();
                    if let Some(parent) = frames.last() {
                        low[parent.node as usize] = low[parent.node as usize].min(low[node]);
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

    #[test]
    fn components_follow_what_they_lead_to() {
        let edges = [vec![1], vec![2, 3], vec![1], vec![], vec![0]];
        let found = components(5, [0], |node| edges[node as usize].clone());
        assert_eq!(found, [vec![3], vec![1, 2], vec![0]]);
    }
}
